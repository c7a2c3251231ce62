"""Reading Praat's TextGrid text files: long, short and chronological.

Praat takes only the free-standing numbers and the quoted texts, and all else is comment. So does this. The Python
libraries match the long form's layout, and misread negative times, exponents and labels that look like that layout.
"""

import functools
import math
import re
from pathlib import Path

from isogloss.data.ctm import Mark
from isogloss.data.tiers import Tier, with_distinct_names
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_json, read_saved_text

_TOKEN = re.compile(r'"(?P<text>(?:[^"]|"")*+)"|![^\n]*|\[[^\]\n"]{0,12}\]|(?P<number>[-+.]?\d[^\s"!]*)|[^\s"!=\[]+')
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?(?![\d,.])", re.ASCII)
_REMEDY = "Open it in Praat, and save it as a text file."


class _Values:
    def __init__(self, path: Path) -> None:
        self._path, self._source = path, read_saved_text(path).text
        self._tokens = (token for token in _TOKEN.finditer(self._source) if token.lastgroup)
        self._next = next(self._tokens, None)

    def __bool__(self) -> bool:
        return self._next is not None

    def text(self) -> str:
        if not self._next or self._next.lastgroup != "text":
            raise self.error("a text in quotes")
        return self._take()["text"].replace('""', '"')

    def number(self) -> float:
        found = self._next and _NUMBER.match(self._next["number"] or "")
        if not found or not math.isfinite(value := float(found[0])):
            raise self.error("a number with a decimal point")
        self._take()
        return value

    def error(self, expected: str) -> IsoglossError:
        line = self._source.count("\n", 0, self._next.start() if self._next else len(self._source) - 1) + 1
        found = repr(self._next[0][:30]) if self._next else "the file's end"
        return IsoglossError(f"{self._path}:{line}: a TextGrid needs {expected} here, not {found}. {_REMEDY}")

    def _take(self) -> re.Match[str]:
        assert self._next
        taken, self._next = self._next, next(self._tokens, None)
        return taken


def read_textgrid(path: Path) -> list[Tier]:
    """Trigraphs become the letters that Praat shows. A point is a mark of no length."""
    values = _Values(path)
    is_chronological = "chronological" in values.text()
    if not is_chronological and not values.text().startswith("TextGrid"):
        raise IsoglossError(f"{path}:2: it holds another kind of Praat object. Save the TextGrid, or remove the file.")
    values.number(), values.number()
    tiers: list[Tier] = []
    for _ in range(int(values.number()) if values else 0):
        tiers.append(tier := _empty_tier(values))
        for _ in range(0 if is_chronological else int(values.number())):
            _add_mark(tier, values)
    while values:
        if not is_chronological or not 1 <= (number := int(values.number())) <= len(tiers):
            raise values.error("no more than its sizes promise")
        _add_mark(tiers[number - 1], values)
    return with_distinct_names(tiers)


def _empty_tier(values: _Values) -> Tier:
    kind, name = values.text(), _shown(values.text())
    if kind not in ("IntervalTier", "TextTier"):
        raise values.error("an IntervalTier or a TextTier just before")
    values.number(), values.number()
    return Tier(name, [], has_points=kind == "TextTier")


def _add_mark(tier: Tier, values: _Values) -> None:
    start = values.number()
    end = start if tier.has_points else values.number()
    if label := _shown(values.text()).strip():
        tier.marks.append(Mark(label, start, end))


def _shown(text: str) -> str:
    if "\\" not in text:
        return text
    letters, pattern = _trigraphs()
    return pattern.sub(lambda found: letters[found[1]], text)


@functools.cache
def _trigraphs() -> tuple[dict[str, str], re.Pattern[str]]:
    """What Praat 6.1's `Convert to Unicode` makes of each."""
    letters = read_json(Path(__file__).with_name("trigraphs.json"))
    return letters, re.compile(rf"\\({'|'.join(map(re.escape, letters))})")
