"""Dialect identification's DET curves and learning curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

from isogloss.did.results import CurvePoint, DetCurve
from isogloss.report.figures.drawing import colour, drawn, marker
from isogloss.stats.intervals import columns

_DET_TICKS = (0.5, 2, 5, 10, 20, 40, 60, 80)
_AMOUNTS = {"mismatched": "labelled source-domain", "matched": "added target-domain"}


@drawn
def det_curves(by_condition: Mapping[str, Mapping[str, DetCurve]]) -> Figure:
    figure, ticks = Figure((2.4 + 3.7 * len(by_condition), 4)), _deviates(_DET_TICKS)
    systems = list(dict.fromkeys(system for curves in by_condition.values() for system in curves))
    lines = {}
    for axes, (title, curves) in zip(
        figure.subplots(1, len(by_condition), squeeze=False)[0], by_condition.items(), strict=True
    ):
        for system, curve in curves.items():
            index = systems.index(system)
            style: dict[str, Any] = {"color": colour(index), "linestyle": "--" if index >= 7 else "-", "linewidth": 1.3}
            style |= {"color": "black", "linestyle": ":", "linewidth": 2.2} if system == "fusion" else {}
            [lines[system]] = axes.plot(_deviates(curve["false_alarms"]), _deviates(curve["misses"]), **style)
        axes.axline((0, 0), slope=1, color="lightgrey", linewidth=0.8, zorder=0)
        axes.set_xticks(ticks, map("{:g}".format, _DET_TICKS))
        axes.set_yticks(ticks, map("{:g}".format, _DET_TICKS))
        limits = ticks[0] - 0.2, ticks[-1] + 0.2
        axes.set(title=title, xlabel="false alarms (%)", ylabel="misses (%)", xlim=limits, ylim=limits, aspect=1)
    figure.legend(lines.values(), lines, loc="outside right upper", frameon=False)
    return figure


@drawn
def learning_curves(by_kind: Mapping[str, Mapping[str, Sequence[CurvePoint]]]) -> Figure:
    figure, lines = Figure((2 + 3.5 * len(by_kind), 3.4)), {}
    for axes, (kind, curves) in zip(
        figure.subplots(1, len(by_kind), sharey=True, squeeze=False)[0], by_kind.items(), strict=True
    ):
        for index, (system, points) in enumerate(curves.items()):
            unit = "utterances" if points[0]["hours"] is None else "hours"
            amounts = [point["hours"] if unit == "hours" else point["utterances"] for point in points]
            value, low, high = columns(point["accuracy"] for point in points)
            [lines[system]] = axes.plot(amounts, value, color=colour(index), marker=marker(index))
            axes.fill_between(amounts, low, high, color=colour(index), alpha=0.13, linewidth=0)
            axes.set(xlabel=f"{_AMOUNTS[kind]} {unit}", ylabel="accuracy (%)", ylim=(0, 102))
    figure.legend(lines.values(), lines, loc="outside right upper", frameon=False)
    return figure


def _deviates(per_cent: Any) -> np.ndarray:
    """A rate of 0 would lie infinitely far out, so it is drawn at the edge."""
    return ndtri(np.clip(per_cent, 0.3, 99.9) / 100)
