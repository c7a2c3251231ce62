"""Folders of audio, each with a *.trans.txt of `utterance text` lines: Zeroth-Korean, Pansori and LibriSpeech."""

import re
from pathlib import Path

from isogloss.corpora.files import audio_by_stem, files_in
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.tables import read_table
from isogloss.settings import Section


def prepare(corpus: Path, out: Path, _settings: Section) -> None:
    """An utterance's name starts with its speaker's, up to - or _. All speech counts as the variety `standard`."""
    audio, listing = audio_by_stem(corpus), Listing()
    transcripts = [path for path in files_in(corpus, [".txt"]) if path.name.endswith(".trans.txt")]
    texts = {name: text for path in transcripts for name, text in read_table(path).items()}
    for name in audio.keys() | texts.keys():
        utterance = re.sub(r"[\s_]", "-", name)
        if name in audio and name in texts:
            listing.add(utterance, utterance.partition("-")[0], "standard", audio[name], text=texts[name])
        else:
            listing.dropped[utterance] = f"it has no {'audio' if name in texts else 'line in a .trans.txt'}"
    listing.write(out, f"{corpus} holds no *.trans.txt with audio beside it. Give the unpacked corpus.")


if __name__ == "__main__":
    run_script(prepare, Section)
