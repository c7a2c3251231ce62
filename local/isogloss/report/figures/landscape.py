"""The landscape's dendrogram, map and layer sweep."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.cluster.hierarchy import leaves_list

from isogloss.landscape.results import Distances, ViewScore
from isogloss.report.figures.drawing import colour, drawn, marker, tips
from isogloss.stats.intervals import columns

_MOST_IN_LEGEND = 24
_MOST_SPEAKERS_DRAWN = 3000


def leaf_order(distances: Distances) -> list[int]:
    return list(leaves_list(np.array(distances["tree"]["linkage"])))


@drawn
def dendrogram(distances: Distances) -> Figure:
    names, tree, order = distances["varieties"], distances["tree"], leaf_order(distances)
    figure = Figure((7, 0.9 + (0.34 if len(names) <= _MOST_IN_LEGEND else 0.18) * len(names)))
    axes = figure.subplots()
    nodes = [(0.0, float(order.index(leaf))) for leaf in range(len(names))]
    for (left, right, height, size), branch in zip(tree["linkage"], tree["branches"], strict=True):
        (x1, y1), (x2, y2) = nodes[int(left)], nodes[int(right)]
        axes.plot([x1, height, height, x2], [y1, y1, y2, y2], color=colour(0))
        nodes.append((height, (y1 + y2) / 2))
        # The root holds every variety in every replicate.
        if size < len(names):
            support = f"{branch['support']:.0%}"
            side, shift = ("right", -3) if height > 0.08 * tree["linkage"][-1][2] else ("left", 3)
            label = axes.annotate(support, nodes[-1], (shift, 0), textcoords="offset points", ha=side, va="center")
            label.set(size=8, bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5})
    axes.set_yticks(range(len(names)), [names[leaf] for leaf in order])
    axes.set(xlabel="distance", xlim=(0, None), ylim=(len(names) - 0.5, -0.5))
    axes.spines["left"].set_visible(False)
    axes.tick_params(left=False)
    return figure


@drawn
def variety_map(distances: Distances) -> Figure:
    names, found = distances["varieties"], distances["map"]
    crowded = len(names) > _MOST_IN_LEGEND
    figure = Figure((10, 10) if crowded else (8, 5.5))
    axes = figure.subplots()
    speakers = found["speakers"][:: len(found["speakers"]) // _MOST_SPEAKERS_DRAWN + 1]
    large = []
    for index, (name, place) in enumerate(zip(names, found["varieties"], strict=True)):
        members = [speaker for speaker in speakers if speaker["variety"] == name]
        x, y = np.reshape([speaker["place"] for speaker in members], (-1, 2)).T
        said = tips(f"{one['speaker']}, {name}\n{', '.join(one.get('recordings', ()))}".strip() for one in members)
        axes.scatter(x, y, 22, colour(index), marker=marker(index), alpha=0.55, linewidths=0, urls=said)
        large.append(
            axes.scatter(
                place[0],
                place[1],
                60 if crowded else 150,
                colour(index),
                marker=marker(index),
                edgecolors="black",
                zorder=3,
                urls=tips([name]),
            )
        )
        if crowded:
            axes.annotate(name, (place[0], place[1]), (4, 4), textcoords="offset points", size=7)
    if not crowded:
        figure.legend(large, names, loc="outside right upper", frameon=False, markerscale=0.7)
    first, second = (f"axis {axis} ({share:.0%} of the spread)" for axis, share in enumerate(found["shares"], start=1))
    axes.set(xlabel=first, ylabel=second)
    axes.set_aspect("equal", adjustable="datalim")
    return figure


@drawn
def layer_sweep(sweep: Sequence[ViewScore], headline: float, chance: float) -> Figure:
    figure = Figure((7.5, 3.6))
    axes = figure.subplots()
    for index, pooling in enumerate(sorted({view["pooling"] for view in sweep})):
        views = [view for view in sweep if view["pooling"] == pooling]
        layers = [view["layer"] for view in views]
        value, low, high = columns(view["macro_f1"] for view in views)
        axes.plot(layers, value, color=colour(index), marker=marker(index), markersize=4, label=f"{pooling} pooling")
        axes.fill_between(layers, low, high, color=colour(index), alpha=0.13, linewidth=0)
    axes.axhline(headline, color="black", linestyle="--", linewidth=1, label="nested choice")
    axes.axhline(chance, color="grey", linestyle=":", linewidth=1, label="chance")
    axes.set(xlabel="layer", ylabel="macro-F1 per snippet", ylim=(0, 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside right upper", frameon=False)
    return figure
