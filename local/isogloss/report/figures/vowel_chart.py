"""Each variety's vowel changes as arrows on the IPA's chart."""

import math
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.spatial.distance import cdist

from isogloss.mismatch.results import FindingRow
from isogloss.report.figures.drawing import colour, drawn

# By height from close to open, the unrounded and rounded vowels from front to back.
_ROWS = {0: "iy ɨʉ ɯu", 1: "ɪʏ ·· ·ʊ", 2: "eø ɘɵ ɤo", 3: "·· əɚ ··", 4: "ɛœ ɜɞ ʌɔ", 5: "æ· ɐ· ··", 6: "aɶ ·· ɑɒ"}
_SLANT, _ROUNDING = 0.45, 0.07
_PANELS_ACROSS = 3
_BENDS, _CLEARANCE = (0.0, 0.3, -0.3, 0.6, -0.6), 0.1


def _places() -> dict[str, np.ndarray]:
    places = {}
    for height, row in _ROWS.items():
        front = _SLANT * height / 6
        for backness, pair in zip((0.15, 0.5, 0.8) if height == 1 else (0, 0.5, 1), row.split(), strict=True):
            for side, vowel in zip((-1, 1), pair, strict=True):
                places[vowel] = np.array([front + backness * (1 - front) + side * _ROUNDING, height / 6])
    del places["·"]
    return places | {"ɝ": places["ɞ"]}


_PLACES = _places()


class Arrow(NamedTuple):
    start: str
    end: str
    excess: float


def arrows_of(findings: Sequence[FindingRow]) -> list[Arrow]:
    """Those from one vowel to another."""
    arrows = (Arrow(one["canonical"], one["recognized"], one["excess"]) for one in findings)
    return [arrow for arrow in arrows if all(" " not in end and _elements(end) for end in arrow[:2])]


def _elements(phone: str) -> list[np.ndarray]:
    """A glide counts as its vowel, but not alone."""
    letters = [letter for letter in unicodedata.normalize("NFD", phone) if unicodedata.category(letter) == "Ll"]
    vowels = "".join(letters).translate(str.maketrans("jwɰɥ", "iuɯy"))
    is_vowel = any(letter in _PLACES for letter in letters) and all(letter in _PLACES for letter in vowels)
    return [_PLACES[vowel] for vowel in vowels] if is_vowel else []


def _spread(phones: Sequence[str]) -> dict[str, np.ndarray]:
    """A diphthong lies a third of the way along. Phones that would overlap, such as i and iː, are moved apart."""
    placed: dict[str, np.ndarray] = {}
    for phone in sorted(phones, key=lambda one: (len(one), one)):
        place = (2 * _elements(phone)[0] + _elements(phone)[-1]) / 3
        while any((np.abs(place - other) < (0.13, 0.1)).all() for other in placed.values()):
            place = place + np.array([0.05, 0.11 * (place[1] < 0.9)])
        placed[phone] = place
    return placed


def _bends(arrows: Sequence[Arrow], places: Mapping[str, np.ndarray]) -> Iterator[float]:
    """For each arrow, the curvature that keeps it furthest from the other vowels and from the arrows before it."""
    taken, along = np.empty((0, 2)), np.linspace(0.15, 0.85, 9)[:, None]
    for start, end, _ in arrows:
        first, last = places[start], places[end]
        others = np.vstack([taken, *(place for phone, place in places.items() if phone not in (start, end))])
        # Heights run downwards, which mirrors matplotlib's sense of a bend.
        sideways = 2 * along * (1 - along) * (last - first)[::-1] * (-1, 1)
        paths = {bend: first + along * (last - first) + bend * sideways for bend in _BENDS}
        bend = max(paths, key=lambda bend: cdist(paths[bend], others).min(initial=_CLEARANCE))
        taken = np.vstack([taken, paths[bend]])
        yield bend


@drawn
def vowel_charts(by_variety: Mapping[str, Sequence[Arrow]]) -> Figure:
    across = 2 if len(by_variety) == 4 else min(len(by_variety), _PANELS_ACROSS)
    down = math.ceil(len(by_variety) / across)
    figure = Figure((max(3.1 * across, 4.6), 2.9 * down + 0.4))
    for index, (variety, arrows) in enumerate(by_variety.items(), start=1):
        axes, moved = figure.add_subplot(down, across, index), {arrow.start for arrow in arrows}
        axes.plot([0, 1, 1, _SLANT, 0], [0, 0, 1, 1, 0], color="#d5d9de", linewidth=1, zorder=0)
        places = _spread(list(moved | {arrow.end for arrow in arrows}))
        for phone, (x, y) in places.items():
            axes.text(x, y, phone, size=12, ha="center", va="center", bbox={"fc": "white", "ec": "none", "pad": 0.5})
        for (start, end, excess), bend in zip(arrows, _bends(arrows, places), strict=True):
            look = {"color": colour(3 if end in moved else 0), "linestyle": "--" if end in moved else "-"}
            gaps = dict.fromkeys(("shrinkA", "shrinkB"), 8)
            style = {"arrowstyle": "-|>", "linewidth": 0.8 + 1.6 * excess, "connectionstyle": f"arc3,rad={bend}"}
            axes.annotate("", tuple(places[end]), tuple(places[start]), arrowprops=look | gaps | style)
        axes.set(title=variety, xlim=(-0.2, 1.3), ylim=(1.15, -0.12), aspect=1)
        axes.axis("off")
    keys = [Line2D([], [], color=colour(0)), Line2D([], [], color=colour(3), linestyle="--")]
    figure.legend(
        keys,
        ["merger: the target stays", "shift: the target moves too"],
        loc="outside lower center",
        ncols=2,
        frameon=False,
    )
    return figure
