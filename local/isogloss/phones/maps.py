"""Rewriting phones from one set to another. The maps are data files: lines of `old phones > new phones`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from isogloss.data.ctm import Mark
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_text

NO_PHONE, WORD_BREAK = "*", "|"
_BUILT_IN = Path(__file__).parent / "maps"

type Phones = tuple[str, ...]


def without_breaks(line: str) -> Phones:
    """The phones in a line of a data dir's `phones`."""
    return tuple(phone for phone in line.split() if phone != WORD_BREAK)


def map_file(name: str) -> Path:
    for path in (_BUILT_IN / f"{name}.txt", Path(name)):
        if path.is_file():
            return path
    known = ", ".join(sorted(path.stem for path in _BUILT_IN.iterdir()))
    raise IsoglossError(f"no phone map {name}. Give a file, or one of: {known}")


class PhoneMap:
    """The longest match wins. A phone without a line stays, and a stress digit counts only if some line has it."""

    def __init__(self, name: str | None) -> None:
        self._rules: dict[Phones, Phones] = {}
        for number, line in enumerate(read_text(path := map_file(name)).split("\n") if name else [], start=1):
            fields = line.split()
            if not fields or fields[0] == "#":
                continue
            if fields.count(">") != 1 or ">" in (fields[0], fields[-1]):
                raise IsoglossError(f"{path}:{number}: write `old phones > new phones`, with * for none.")
            old, new = tuple(fields[: fields.index(">")]), fields[fields.index(">") + 1 :]
            kept = tuple(phone for phone in new if phone != NO_PHONE)
            if self._rules.setdefault(old, kept) != kept:
                raise IsoglossError(f"{path}:{number}: {' '.join(old)} already has another line. Keep one.")
        self._longest = max(map(len, self._rules), default=1)

    def __call__(self, phones: Sequence[str]) -> Phones:
        return tuple(phone for _, _, new in self._matches(phones) for phone in new)

    def of_marks(self, marks: Sequence[Mark]) -> list[Mark]:
        matches = self._matches([mark.token for mark in marks])
        return [mark for first, end, new in matches for mark in spread(new, marks[first].start, marks[end - 1].end)]

    def _matches(self, phones: Sequence[str]) -> Iterator[tuple[int, int, Phones]]:
        first = 0
        while first < len(phones):
            ends = range(min(first + self._longest, len(phones)), first, -1)
            if end := next((end for end in ends if tuple(phones[first:end]) in self._rules), None):
                yield first, end, self._rules[tuple(phones[first:end])]
            else:
                yield first, first + 1, self._rules.get((phones[first].rstrip("012"),), (phones[first],))
            first = end or first + 1


def spread(phones: Sequence[str], start: float, end: float) -> list[Mark]:
    """The phones share the time equally."""
    step = (end - start) / (len(phones) or 1)
    return [Mark(phone, start + index * step, start + (index + 1) * step) for index, phone in enumerate(phones)]
