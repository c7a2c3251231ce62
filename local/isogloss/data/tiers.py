"""The time-aligned tiers of an annotation, and writing them for Praat."""

import bisect
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from isogloss.data.ctm import Mark


class Tier(NamedTuple):
    name: str
    marks: list[Mark]
    """In order of time. In a TextGrid, those with a label."""
    participant: str = ""
    parent: str = ""
    """In ELAN, the tier that it annotates."""
    kind: str = ""
    """ELAN's linguistic type."""
    has_points: bool = False
    has_own_times: bool = True
    """False if its annotations borrow their parent's times, or share them."""
    untimed: Sequence[str] = ()
    """The texts of annotations that have no place in time."""

    def within(self, start: float, end: float | None) -> list[Mark]:
        """The marks whose middle lies there."""
        first, last = (
            bisect.bisect_left(self.marks, time, key=_middle) for time in (start, math.inf if end is None else end)
        )
        return self.marks[first:last]


def _middle(mark: Mark) -> float:
    return (mark.start + mark.end) / 2


def in_order(marks: Sequence[Mark]) -> list[Mark]:
    return sorted(marks, key=_middle)


def with_distinct_names(tiers: Sequence[Tier]) -> list[Tier]:
    """A second tier of one name is numbered. The marks are put in order."""
    seen, renamed = Counter[str](), []
    for tier in tiers:
        name = " ".join(tier.name.split()) or "tier"
        seen[name] += 1
        renamed.append(tier._replace(name=name + f" {seen[name]}" * (seen[name] > 1), marks=in_order(tier.marks)))
    return renamed


def write_textgrid(folder: Path, recording: str, tiers: Mapping[str, Sequence[Mark]], seconds: float) -> None:
    """The file is named after the recording. The marks of a tier may not overlap."""
    from praatio import textgrid

    end = max([seconds, *(mark.end for marks in tiers.values() for mark in marks)])
    grid = textgrid.Textgrid(0, end)
    for name, marks in tiers.items():
        entries = [(mark.start, mark.end, mark.token) for mark in marks if mark.start < mark.end]
        grid.addTier(textgrid.IntervalTier(name, entries, 0, end))
    folder.mkdir(parents=True, exist_ok=True)
    safe = "".join(letter if letter.isalnum() else quote(letter, safe="") for letter in recording)
    grid.save(str(folder / f"{re.sub(r'^[.]', '%2E', safe)}.TextGrid"), "long_textgrid", includeBlankSpaces=True)
