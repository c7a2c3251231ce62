"""What all figures share: their look, and how they become SVG or PDF."""

import functools
import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from urllib.parse import quote, unquote
from xml.etree import ElementTree

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure

from isogloss.errors import IsoglossError

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#444444")
_MARKERS = "os^DvP<X>p"
_MOST_NUMBERED = 26
# DejaVu Sans comes with matplotlib and has the IPA. The others have Hangul.
_FONTS = ("DejaVu Sans", "NanumGothic", "Noto Sans CJK KR", "Noto Sans CJK JP")
_NO_GLYPH, _TIP = "Glyph .* missing from font", "#tip:"
_STYLE: Any = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    # Labels stay text: the browser draws them, in whatever script, and a $ is not mathematics.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "isogloss",
}


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


class Picture:
    """Drawn when it is first asked for, and anew for each format."""

    def __init__(self, draw: Callable[[], Figure]) -> None:
        self._draw = draw

    @functools.cached_property
    def svg(self) -> bytes:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", _NO_GLYPH)
            return self._saved("svg", {"Date": None, "Creator": None})

    def pdf(self) -> bytes:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", _NO_GLYPH)
            try:
                return self._saved("pdf", {"CreationDate": None})
            except UserWarning as error:
                fonts = " or ".join(_FONTS[1:])
                remedy = f"Install {fonts}, and clear matplotlib's cache; or set report.figures to svg."
                raise IsoglossError(f"a PDF figure would lack a letter: {error} {remedy}") from None

    @property
    def has_tips(self) -> bool:
        return f'href="{_TIP}'.encode() in self.svg

    def inline_svg(self) -> str:
        """For within the page, where each link that `tips` made becomes a data-tip."""
        root = ElementTree.fromstring(self.svg)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
            if element.tag == "a":
                element.tag, element.attrib = "g", {"data-tip": unquote(element.attrib["href"].removeprefix(_TIP))}
        return ElementTree.tostring(root, "unicode")

    def _saved(self, suffix: str, metadata: dict[str, None]) -> bytes:
        installed = [name for name in _FONTS if name in font_manager.get_font_names()]
        with matplotlib.rc_context(_STYLE | {"font.family": [*installed, "sans-serif"]}):
            self._draw().savefig(stream := io.BytesIO(), format=suffix, metadata=metadata)
        return stream.getvalue()


def drawn[**P](draw: Callable[P, Figure]) -> Callable[P, Picture]:
    @functools.wraps(draw)
    def picture(*args: P.args, **kwargs: P.kwargs) -> Picture:
        return Picture(functools.partial(draw, *args, **kwargs))

    return picture


def tips(texts: Iterable[str]) -> list[str]:
    """As a scatter's `urls`, what the page shows on hover. With one more, even a single mark is drawn with its link."""
    return [f"{_TIP}{quote(text)}" for text in (*texts, "")]


@drawn
def heat_map(values: np.ndarray, names: Sequence[str], labels: tuple[str, str], decimals: int = 0) -> Figure:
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
