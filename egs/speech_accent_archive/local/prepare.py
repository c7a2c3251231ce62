"""The Speech Accent Archive in its Kaggle layout: speakers_all.csv, reading-passage.txt and recordings/."""

import re
from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import PositiveInt

from isogloss.corpora.files import audio_by_stem
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.labels import label_id
from isogloss.data.sheets import read_sheet
from isogloss.data.tables import Table
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_text
from isogloss.settings import Listed, Section

_COLUMNS = ("filename", "native_language", "sex", "country")
_SEXES = {"male": "m", "female": "f", "famale": "f"}


class Settings(Section):
    variety: Literal["first_language", "country"]
    languages: Listed[str]
    min_speakers: PositiveInt


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    audio = {label_id(stem): path for stem, path in audio_by_stem(corpus / "recordings").items()}
    if not audio:
        raise IsoglossError(f"{corpus}/recordings holds no audio. Give --corpus the folder with speakers_all.csv.")
    dropped: Table = {}
    speakers, listing = _speakers(corpus / "speakers_all.csv", audio, dropped), Listing()
    listing.dropped = {f"{name}-stella": reason for name, reason in dropped.items()}
    wanted = {label_id(language) for language in settings.languages}
    if absent := wanted - {row["native_language"] for row in speakers.values()}:
        raise IsoglossError(f"{corpus} has no recording of a speaker of {min(absent)}. Correct corpus.languages.")
    sizes = Counter(_variety(row, settings) for row in speakers.values())
    by_country = settings.variety == "country"
    text = read_text(passage) if (passage := corpus / "reading-passage.txt").exists() else None
    for name, row in speakers.items():
        utterance, variety, language = f"{name}-stella", _variety(row, settings), row["native_language"]
        # Native speakers have no first language to tell them apart.
        accent = f"english_{row['country']}" if language == "english" else language
        if wanted and language not in wanted:
            listing.excluded[utterance] = f"{language} is not in corpus.languages"
        elif sizes[variety] < settings.min_speakers:
            listing.excluded[utterance] = f"{variety} has fewer speakers than corpus.min_speakers"
        else:
            listing.add(
                utterance,
                name,
                variety,
                audio[name],
                text=text,
                spk2gender=_SEXES.get(row["sex"]),
                spk2age=row["age"] if re.fullmatch(r"[1-9]\d?(\.\d+)?", row["age"]) else None,
                lang2group=language if by_country else None,
                utt2accent=None if by_country else accent,
            )
    listing.write(out, f"no variety in {corpus} has {settings.min_speakers} speakers. Lower corpus.min_speakers.")


def _variety(row: Table, settings: Settings) -> str:
    return f"{row['native_language']}_{row['country']}" if settings.variety == "country" else row["native_language"]


def _speakers(table: Path, audio: dict[str, Path], dropped: Table) -> dict[str, Table]:
    """The row of each recording. The table lists many speakers who have none."""
    speakers: dict[str, Table] = {}
    for line, cells in read_sheet(table, _COLUMNS, ("age",)):
        row = {column: label_id(cells[column]) for column in _COLUMNS} | {"age": cells.get("age", "")}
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
