"""What all figures share: their look, and how they become SVG."""

import functools
import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#444444")
_MARKERS = "os^DvP<X>p"
_MOST_NUMBERED = 26
_STYLE: Any = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    # Labels stay text: the browser draws them, in whatever script, and a $ is not mathematics.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "isogloss",
}


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def as_svg[**P](draw: Callable[P, Figure]) -> Callable[P, bytes]:
    @functools.wraps(draw)
    def render(*args: P.args, **kwargs: P.kwargs) -> bytes:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            stream = io.BytesIO()
            draw(*args, **kwargs).savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
            return stream.getvalue()

    return render


@as_svg
def heat_map(values: np.ndarray, names: Sequence[str], labels: tuple[str, str], decimals: int = 0) -> Figure:
    """A square table of values from 0 up. NaN is left blank. `labels` names the rows and the columns."""
    side = (
        1.6
        + 0.07 * max(map(len, names))
        + len(names) * (min(0.45, 6 / len(names)) if len(names) <= _MOST_NUMBERED else 0.16)
    )
    figure = Figure((side + 0.3, side))
    axes, highest = figure.subplots(), float(np.nanmax(values)) or 1
    image = axes.imshow(values, cmap="Blues", vmin=0, vmax=highest, interpolation="nearest")
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(names)), names, **(slanted if max(map(len, names)) > 3 else {}))
    axes.set_yticks(range(len(names)), names)
    axes.set(ylabel=labels[0], xlabel=labels[1])
    axes.spines[:].set_visible(False)
    if len(names) > _MOST_NUMBERED:
        figure.colorbar(image, shrink=0.4)
        return figure
    for row, column in np.argwhere(~np.isnan(values)):
        ink = "white" if values[row, column] > 0.6 * highest else "black"
        axes.text(column, row, f"{values[row, column]:.{decimals}f}", ha="center", va="center", color=ink, size=9)
    return figure
