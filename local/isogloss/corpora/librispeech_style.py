"""Folders of audio, each with a *.trans.txt of `utterance text` lines: Zeroth-Korean, Pansori and LibriSpeech."""

import re
from pathlib import Path

from isogloss.corpora.script import run_script
from isogloss.data.audio import AUDIO_SUFFIXES
from isogloss.data.datadir import DataDir
from isogloss.data.tables import Table, read_table, write_table
from isogloss.errors import IsoglossError
from isogloss.settings import Section


def transcript_files(corpus: Path) -> list[Path]:
    return sorted(corpus.rglob("[!.]*.trans.txt"))


def prepare(corpus: Path, out: Path, _settings: Section | None = None) -> None:
    """An utterance's name starts with its speaker's, up to - or _. All speech counts as the variety `standard`."""
    tables: dict[str, Table] = {"wav.scp": {}, "utt2spk": {}, "text": {}}
    dropped = {}
    for listing in transcript_files(corpus):
        audio = {path.stem: path for path in listing.parent.glob("[!.]*") if path.suffix.lower() in AUDIO_SUFFIXES}
        texts = read_table(listing)
        for name in audio.keys() | texts.keys():
            utterance = re.sub(r"[\s_]", "-", name)
            if name not in audio or name not in texts:
                dropped[utterance] = f"it has no {'audio' if name in texts else 'line in ' + listing.name}"
                continue
            tables["wav.scp"][utterance], tables["text"][utterance] = str(audio[name]), texts[name]
            tables["utt2spk"][utterance] = utterance.partition("-")[0]
    if not tables["text"]:
        raise IsoglossError(f"{corpus} holds no *.trans.txt with audio beside it. Give the unpacked corpus.")
    DataDir(tables | {"utt2lang": dict.fromkeys(tables["text"], "standard")}).write(out)
    write_table(out / "dropped", {name: reason for name, reason in dropped.items() if name not in tables["text"]})


if __name__ == "__main__":
    run_script(prepare, Section)
