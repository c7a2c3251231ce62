"""A report as a list of blocks, which the page, RESULTS.md and the exports are made from. All text is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from isogloss.report.figures.drawing import Picture, heat_map


@dataclass
class Heading:
    text: str
    level: int = 2


@dataclass
class Paragraph:
    text: str
    warning: bool = False
    question: str = ""
    """What it answers, set in bold before it."""


class Spoken(NamedTuple):
    """A word as someone said it."""

    phones: str
    speaker: str
    clip: str
    """A data address, or empty."""


class Example(NamedTuple):
    word: str
    canonical: str
    dialect: Spoken
    reference: Spoken | None


@dataclass
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    text_columns: int = 1
    """The columns after these hold numbers."""
    examples: Sequence[Sequence[Example]] = ()
    """For each row, what it opens in the page."""
    shades: np.ndarray | None = None
    """For each cell after the first of a row, from 0 to 1."""


@dataclass
class Figure:
    name: str
    picture: Picture
    caption: str
    matrix: Table | None = field(default=None, kw_only=True)
    """Stands for the picture in the page, where it can be sorted."""

    def path(self, suffix: str = "svg") -> str:
        return f"figures/{self.name}.{suffix}"


type Block = Heading | Paragraph | Table | Figure


def matrix_figure(
    name: str, values: np.ndarray, names: Sequence[str], labels: tuple[str, str], caption: str, decimals: int = 0
) -> Figure:
    """A square table of values from 0 up. NaN is left blank. `labels` names the rows and the columns."""
    rows = [
        (row, *("" if np.isnan(value) else f"{value:.{decimals}f}" for value in cells))
        for row, cells in zip(names, values, strict=True)
    ]
    corner = "{} ↓ {} →".format(*labels) if labels[0] else ""
    matrix = Table((corner, *names), rows, shades=np.nan_to_num(values / (np.nanmax(values) or 1)))
    return Figure(name, heat_map(values, names, labels, decimals), caption, matrix=matrix)
