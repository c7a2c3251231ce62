"""The time-aligned tiers of Praat files."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from praatio import textgrid
from praatio.utilities.errors import PraatioException

from isogloss.data.ctm import Mark
from isogloss.errors import IsoglossError

PHONE_TIER = re.compile(r"(^|\W|_)(phon(e|eme)?s?|segments?|mau)$", re.IGNORECASE)
WORD_TIER = re.compile(r"(^|\W|_)(words?|ort-mau)$", re.IGNORECASE)


class Tier(NamedTuple):
    name: str
    marks: list[Mark]
    """Those with a label."""
    participant: str = ""
    dependent: bool = False
    """In ELAN, whether it annotates another tier."""


def read_textgrid(path: Path) -> list[Tier]:
    try:
        grid = textgrid.openTextgrid(str(path), False, reportingMode="silence", duplicateNamesMode="rename")
    except (PraatioException, ValueError, IndexError, KeyError) as error:
        raise IsoglossError(f"{path}: not a TextGrid in UTF-8 or UTF-16. Save it from Praat as a text file.") from error
    return [
        Tier(one.name, [Mark(label.strip(), start, end) for start, end, label in one.entries if label.strip()])
        for one in grid.tiers
        if isinstance(one, textgrid.IntervalTier)
    ]


def write_textgrid(folder: Path, recording: str, tiers: Mapping[str, Sequence[Mark]], seconds: float) -> None:
    """The file is named after the recording. The marks of a tier may not overlap."""
    end = max([seconds, *(mark.end for marks in tiers.values() for mark in marks)])
    grid = textgrid.Textgrid(0, end)
    for name, marks in tiers.items():
        entries = [(mark.start, mark.end, mark.token) for mark in marks if mark.start < mark.end]
        grid.addTier(textgrid.IntervalTier(name, entries, 0, end))
    folder.mkdir(parents=True, exist_ok=True)
    safe = "".join(letter if letter.isalnum() else quote(letter, safe="") for letter in recording)
    grid.save(str(folder / f"{re.sub(r'^[.]', '%2E', safe)}.TextGrid"), "long_textgrid", includeBlankSpaces=True)
