"""The Speech Accent Archive in its Kaggle layout: speakers_all.csv, reading-passage.txt and recordings/."""

import logging
from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import PositiveInt

from isogloss.corpora.script import run_script
from isogloss.data.audio import AUDIO_SUFFIXES
from isogloss.data.datadir import DataDir
from isogloss.data.labels import label_id
from isogloss.data.sheets import read_sheet
from isogloss.data.tables import Table, write_table
from isogloss.data.text import read_text
from isogloss.errors import IsoglossError
from isogloss.settings import Listed, Section

_COLUMNS = ("filename", "native_language", "sex", "country")
_SEXES = {"male": "m", "female": "f", "famale": "f"}
log = logging.getLogger("isogloss.corpora")


class Settings(Section):
    variety: Literal["first_language", "country"]
    languages: Listed[str]
    min_speakers: PositiveInt


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    audio = _recordings(corpus)
    dropped: Table = {}
    speakers = _speakers(corpus / "speakers_all.csv", audio, dropped)
    varieties = {name: _variety(row, settings) for name, row in speakers.items()}
    wanted = {label_id(language) for language in settings.languages}
    if absent := wanted - {row["native_language"] for row in speakers.values()}:
        raise IsoglossError(f"{corpus} has no recording of a speaker of {min(absent)}. Correct corpus.languages.")
    sizes, excluded = Counter(varieties.values()), {}
    for name, row in speakers.items():
        if wanted and row["native_language"] not in wanted:
            excluded[name] = f"{row['native_language']} is not in corpus.languages"
        elif sizes[varieties[name]] < settings.min_speakers:
            excluded[name] = f"{varieties[name]} has fewer speakers than corpus.min_speakers"
    kept = {f"{name}-stella": name for name in speakers if name not in excluded}
    if not kept:
        raise IsoglossError(f"no variety in {corpus} has {settings.min_speakers} speakers. Lower corpus.min_speakers.")
    tables = {
        "wav.scp": {utterance: str(audio[name]) for utterance, name in kept.items()},
        "utt2spk": kept,
        "utt2lang": {utterance: varieties[name] for utterance, name in kept.items()},
    }
    if (passage := corpus / "reading-passage.txt").exists():
        tables["text"] = dict.fromkeys(kept, " ".join(read_text(passage).split()))
    if unknown := [name for name in kept.values() if speakers[name]["sex"] not in _SEXES]:
        log.warning("The sex of %s is neither male nor female, so spk2gender is not written", unknown[0])
    else:
        tables["spk2gender"] = {name: _SEXES[speakers[name]["sex"]] for name in kept.values()}
    if settings.variety == "first_language":
        # Native speakers have no first language to tell them apart.
        tables["utt2accent"] = {
            utterance: f"english_{speakers[name]['country']}" if varieties[name] == "english" else varieties[name]
            for utterance, name in kept.items()
        }
    else:
        tables["lang2group"] = {varieties[name]: speakers[name]["native_language"] for name in kept.values()}
    DataDir(tables).write(out)
    for file, reasons in {"dropped": dropped, "excluded": excluded}.items():
        write_table(out / file, {f"{name}-stella": reason for name, reason in reasons.items()})


def _variety(row: Table, settings: Settings) -> str:
    return f"{row['native_language']}_{row['country']}" if settings.variety == "country" else row["native_language"]


def _recordings(corpus: Path) -> dict[str, Path]:
    """Some downloads nest recordings/recordings/."""
    found = sorted(path for path in (corpus / "recordings").rglob("[!.]*") if path.suffix.lower() in AUDIO_SUFFIXES)
    if not found:
        raise IsoglossError(f"{corpus}/recordings holds no audio. Give --corpus the folder with speakers_all.csv.")
    return {label_id(path.stem): path for path in found}


def _speakers(table: Path, audio: dict[str, Path], dropped: Table) -> dict[str, Table]:
    """The row of each recording. The table lists many speakers who have none."""
    speakers: dict[str, Table] = {}
    for line, cells in read_sheet(table, _COLUMNS):
        row = {column: label_id(cells[column]) for column in _COLUMNS}
        name = row["filename"]
        if name not in audio or cells.get("file_missing", "").casefold() == "true":
            continue
        if not row["native_language"]:
            dropped[name] = f"{table.name}:{line} gives no native_language"
        elif speakers.setdefault(name, row) != row:
            dropped[name] = f"{table.name}:{line} describes this file again, as another speaker"
    for name in audio.keys() - speakers.keys() - dropped.keys():
        dropped[name] = f"{table.name} has no row for it, or marks it as missing"
    return {name: row for name, row in speakers.items() if name not in dropped}


if __name__ == "__main__":
    run_script(prepare, Settings)
