"""Time-marked tokens: `utterance channel start duration token`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from isogloss.data.text import write_lines


class Mark(NamedTuple):
    token: str
    start: float
    end: float


def write_ctm(path: Path, marks: Mapping[str, Sequence[Mark]]) -> None:
    write_lines(
        path,
        (
            f"{utterance} 1 {mark.start:.3f} {round(mark.end, 3) - round(mark.start, 3):.3f} {mark.token}"
            for utterance in sorted(marks)
            for mark in marks[utterance]
        ),
    )
