"""The findings' effect sizes, the recogniser's confusions, and the paper's marked pairs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from isogloss.report.drawing import as_svg, colour, heat_map
from isogloss.stats.metrics import ratio

_PANELS_ACROSS = 3
_HATCHES = ("", "////", "....", "xxxx")


@as_svg
def excesses(panels: Mapping[str, Sequence[tuple[str, Mapping[str, Any]]]]) -> Figure:
    across = 2 if len(panels) == 4 else min(len(panels), _PANELS_ACROSS)
    down, rows = math.ceil(len(panels) / across), max(map(len, panels.values()))
    figure = Figure((3.1 * across, down * (0.75 + 0.22 * rows) + 0.3))
    highest = max(one["excess_high"] for own in panels.values() for _, one in own)
    for index, (variety, own) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1)
        value, low, high = (
            100 * np.array([one[key] for _, one in own]) for key in ("excess", "excess_low", "excess_high")
        )
        axes.errorbar(
            value, range(len(own)), xerr=np.abs([value - low, high - value]), fmt="o", color=colour(0), markersize=4
        )
        axes.set_yticks(range(len(own)), [label for label, _ in own])
        axes.set(title=variety, xlim=(0, 104 * highest), ylim=(rows - 0.5, -0.5))
    figure.supxlabel("excess rate, in percentage points", size=10)
    return figure


def confusion(cells: Sequence[tuple[str, str, int]], phones: Sequence[str]) -> bytes:
    """A row may sum to less than 100: the rest went to phones that are not shown."""
    place = {name: index for index, name in enumerate([*phones, "*"])}
    counts = np.zeros((len(place), len(place) + 1))
    for old, new, count in cells:
        if old in place:
            counts[place[old], place.get(new, -1)] += count
    shares = 100 * ratio(counts, counts.sum(1, keepdims=True))[:, :-1]
    return heat_map(np.where(counts[:, :-1] > 0, shares, np.nan), list(place), ("canonical", "recognised"))


@as_svg
def marked_pairs(pairs: Sequence[Mapping[str, Any]]) -> Figure:
    rows, columns = (sorted({one[side] for one in pairs}) for side in ("canonical", "recognized"))
    owners = sorted({one["variety"] for one in pairs if "variety" in one})
    looks: dict[str | None, dict[str, Any]] = {None: {"facecolor": "#cccccc"}}
    for index, name in enumerate(owners):
        looks[name] = {"facecolor": (colour(index % 6), 0.55), "hatch": _HATCHES[index // 6 % 4], "edgecolor": "white"}
    figure = Figure((3.2 + 0.3 * len(columns), max(0.9 + 0.26 * len(rows), 0.6 + 0.22 * len(looks))))
    axes = figure.subplots()
    for one in pairs:
        x, y = columns.index(one["recognized"]), rows.index(one["canonical"])
        axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, **looks[one.get("variety")]))
        axes.text(x, y, f"{100 * one['rate']:.{int(one['rate'] < 0.1)}f}", ha="center", va="center", size=8)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5), xlabel="recognised", ylabel="canonical")
    axes.grid(color="#eeeeee")
    axes.set_axisbelow(True)
    labels = [name or "common" for name in looks]
    figure.legend([Patch(**look) for look in looks.values()], labels, loc="outside right upper", frameon=False)
    return figure
