"""The findings' effect sizes, the recogniser's confusions, and the paper's marked pairs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from isogloss.mismatch.results import FindingRow, PairRate, PlaceRate
from isogloss.report.figures.drawing import colour, drawn
from isogloss.stats.metrics import ratio

_PANELS_ACROSS = 3
_HATCHES = ("", "////", "....", "xxxx")


@drawn
def excesses(panels: Mapping[str, Sequence[tuple[str, FindingRow]]]) -> Figure:
    across = 2 if len(panels) == 4 else min(len(panels), _PANELS_ACROSS)
    down, rows = math.ceil(len(panels) / across), max(map(len, panels.values()))
    figure = Figure((3.1 * across, down * (0.75 + 0.22 * rows) + 0.3))
    highest = max(one["excess_high"] for findings in panels.values() for _, one in findings)
    lowest = min(0, *(one["excess_low"] for findings in panels.values() for _, one in findings))
    for index, (variety, findings) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1)
        value, low, high = (
            100 * np.array([one[key] for _, one in findings]) for key in ("excess", "excess_low", "excess_high")
        )
        axes.errorbar(
            value,
            range(len(findings)),
            xerr=np.abs([value - low, high - value]),
            fmt="o",
            color=colour(0),
            markersize=4,
        )
        axes.set_yticks(range(len(findings)), [label for label, _ in findings])
        axes.set(title=variety, xlim=(104 * lowest, 104 * highest), ylim=(rows - 0.5, -0.5))
    figure.supxlabel("excess rate, in percentage points", size=10)
    return figure


def confusion(cells: Sequence[tuple[str, str, int]], phones: Sequence[str]) -> np.ndarray:
    """In per cent, of the phones and then *. What a row lacks of 100 went to phones that are not shown."""
    place = {name: index for index, name in enumerate([*phones, "*"])}
    counts = np.zeros((len(place), len(place) + 1))
    for old, new, count in cells:
        if old in place:
            counts[place[old], place.get(new, -1)] += count
    shares = 100 * ratio(counts, counts.sum(1, keepdims=True))[:, :-1]
    return np.where(counts[:, :-1] > 0, shares, np.nan)


@drawn
def marked_pairs(pairs: Sequence[PairRate]) -> Figure:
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


@drawn
def rates_by_place(by_change: Mapping[str, Sequence[PlaceRate]]) -> Figure:
    across = min(len(by_change), _PANELS_ACROSS)
    down = math.ceil(len(by_change) / across)
    figure = Figure((3 * across + 1, 2.7 * down + 0.3))
    for index, (change, places) in enumerate(by_change.items(), start=1):
        axes = figure.add_subplot(down, across, index)
        x, y, rate, tokens = (
            np.array([one[key] for one in places]) for key in ("longitude", "latitude", "rate", "tokens")
        )
        sizes = 20 + 160 * np.sqrt(tokens / tokens.max())
        marks = axes.scatter(
            x, y, sizes, 100 * rate, cmap="Blues", vmin=0, vmax=100, edgecolors="#444444", linewidths=0.6
        )
        axes.set_title(change)
        axes.margins(0.2)
        axes.tick_params(labelsize=8)
        axes.locator_params(nbins=4)
        axes.set_aspect(1 / max(np.cos(np.radians(y.mean())), 0.1), adjustable="datalim")
    figure.colorbar(marks, ax=figure.axes, label="rate (%)", shrink=0.7)
    figure.supxlabel("longitude", size=10)
    figure.supylabel("latitude", size=10)
    return figure
