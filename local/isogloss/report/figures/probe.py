"""The probe's layer sweep, sorted bars and t-SNE maps."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from isogloss.probe.results import FeatureScore, GroupScore, UtteranceMap
from isogloss.probe.targets import GROUPS
from isogloss.report.figures.drawing import colour, drawn, marker
from isogloss.stats.intervals import columns

_MOST_LABELLED = 70
_MOST_IN_LEGEND = 12
_FACETS: tuple[Literal["variety", "speaker", "sex"], ...] = ("variety", "speaker", "sex")


@drawn
def layers(views: Sequence[tuple[int, str]], scores: Sequence[Mapping[str, GroupScore]]) -> Figure:
    """A language identifier's own embedding stands one step past the top layer."""
    figure = Figure((7.5, 3.4))
    axes = figure.subplots()
    points = sorted(
        zip((layer + (pooling == "lid") for layer, pooling in views), scores, strict=True), key=lambda one: one[0]
    )
    places = [place for place, _ in points]
    for index, group in ((index, group) for index, group in enumerate(GROUPS) if group in scores[0]):
        value, low, high = columns(by_group[group]["score"] for _, by_group in points)
        axes.plot(places, value, color=colour(index), marker=marker(index), markersize=4, label=group)
        axes.fill_between(places, low, high, color=colour(index), alpha=0.15, linewidth=0)
    axes.axhline(0, color="grey", linestyle=":", linewidth=1, label="chance")
    last_step = ", then the model's own embedding" * any(pooling == "lid" for _, pooling in views)
    axes.set(xlabel=f"layer{last_step}", ylabel="hits less false alarms", ylim=(None, 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside right upper", frameon=False)
    return figure


@drawn
def sorted_bars(features: Sequence[FeatureScore], measure: str) -> Figure:
    groups = {
        group: sorted(same_group, key=lambda one: -one["score"])
        for group, same_group in itertools.groupby(features, lambda one: one["group"])
    }
    figure = Figure((9, 2.2 * len(groups)))
    lowest = min(0, *(one.get("low") or one["score"] for one in features))
    for axes, (group, group_features) in zip(
        figure.subplots(len(groups), squeeze=False)[:, 0], groups.items(), strict=True
    ):
        axes.bar(
            range(len(group_features)), [one["score"] for one in group_features], color=colour(GROUPS.index(group))
        )
        if "low" in group_features[0]:
            axes.vlines(
                range(len(group_features)),
                *np.array([(one["low"], one["high"]) for one in group_features], float).T,
                "black",
                linewidth=0.7,
            )
        names = [one["name"] for one in group_features] if len(group_features) <= _MOST_LABELLED else []
        slant = (
            {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if max(map(len, names), default=0) > 3 else {}
        )
        axes.set_xticks(range(len(names)), names, size=8, **slant)
        axes.set(
            title=f"{group} ({len(group_features)})",
            xlim=(-0.7, max(len(group_features), 16) - 0.3),
            ylim=(lowest - 0.02, 1.02),
        )
    figure.supylabel(measure, size=10)
    return figure


@drawn
def tsne_maps(maps: Sequence[UtteranceMap]) -> Figure:
    figure = Figure((10, 3.2 * len(maps) + 0.9))
    grid = figure.subplots(len(maps), len(_FACETS), squeeze=False)
    for column, facet in enumerate(_FACETS):
        names = sorted({point[facet] for one in maps for point in one["points"]})
        for axes, one in zip(grid[:, column], maps, strict=True):
            marks = []
            for index, name in enumerate(names):
                places = np.reshape([point["place"] for point in one["points"] if point[facet] == name], (-1, 2))
                marks.append(
                    axes.scatter(places[:, 0], places[:, 1], 12, colour(index), marker=marker(index), linewidths=0)
                )
            axes.set(xticks=[], yticks=[], ylabel="" if column else one["title"])
            axes.spines[:].set_visible(True)
        grid[0, column].set_title(f"by {facet}")
        if len(names) <= _MOST_IN_LEGEND:
            axes.legend(marks, names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False, fontsize=8)
    return figure
