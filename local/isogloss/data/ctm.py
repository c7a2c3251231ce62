"""Time-marked tokens: `utterance channel start duration token`."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from isogloss.data.tables import numbered_rows
from isogloss.errors import IsoglossError
from isogloss.runtime.text import write_lines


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


def read_ctm(path: Path) -> dict[str, list[Mark]]:
    """Each utterance's marks, in order of time. A confidence after the token is ignored."""
    marks: dict[str, list[Mark]] = {}
    for number, utterance, rest in numbered_rows(path):
        if utterance.startswith(";;"):
            continue
        try:
            _, start, duration, token, *_ = rest.split()
            mark = Mark(token, float(start), float(start) + float(duration))
        except ValueError:
            mark = None
        if not mark or not 0 <= mark.start <= mark.end < math.inf:
            raise IsoglossError(
                f"{path}:{number}: write `utterance channel start duration token`, with decimal points."
            )
        marks.setdefault(utterance, []).append(mark)
    return {
        utterance: sorted(utterance_marks, key=lambda mark: mark.start) for utterance, utterance_marks in marks.items()
    }
