"""Audio with a table: one row for each file, or for each segment of one."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PureWindowsPath

from item import SPLITS, Item

from isogloss.audio.recording import AUDIO_SUFFIXES
from isogloss.data.checks import has_sound_value
from isogloss.data.labels import label_id
from isogloss.data.sheets import Row, read_sheet
from isogloss.data.tables import Table
from isogloss.errors import IsoglossError, raise_problems

_OTHER_NAMES = {
    **dict.fromkeys(("file_name", "filename", "path", "audio"), "file"),
    **dict.fromkeys(("dialect", "accent"), "variety"),
    "speaker_id": "speaker",
    "gender": "sex",
    "transcript": "text",
    "transcription": "text",
    "lat": "latitude",
    **dict.fromkeys(("lon", "long", "lng"), "longitude"),
    **{f"{edge}_{unit}": edge for edge in ("start", "end") for unit in ("time", "s", "sec", "seconds")},
}
_OPTIONAL = ("speaker", "group", "sex", "age", "session", "split", "text", "start", "end", "latitude", "longitude")
_SEXES = {"m": "m", "male": "m", "f": "f", "female": "f"}
# What R, pandas and spreadsheets write for a missing value.
_MISSING = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "?", "-", "unknown", "Unknown"}
_TIME = re.compile(
    r"(?:(?P<h>\d{1,3}):(?P<m>[0-5]?\d):)?(?P<s>(\d{1,6}([.,]\d*)?|[.,]\d+)([eE][+-]?0*[0-5])?)", re.ASCII
)
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def find_table(corpus: Path) -> Path | None:
    """metadata.csv or .tsv, or else the folder's only table."""
    sheets = [path for path in sorted(corpus.glob("[!.~]*")) if path.suffix.lower() in (".csv", ".tsv")]
    named = [path for path in sheets if path.stem.lower() == "metadata"] or sheets
    if len(named) > 1:
        raise IsoglossError(f"{corpus} has {named[0].name} and {named[1].name}. Name one alone metadata.csv.")
    return next(iter(named), None)


def table_items(table: Path, audio: Sequence[Path], dropped: Table) -> Iterator[Item]:
    rows, find = read_sheet(table, ("file", "variety"), _OPTIONAL, _OTHER_NAMES), _Finder(table.parent, audio)
    _check_decimal_marks(table, rows)
    for line, cells in rows:
        origin = f"{table}:{line}"
        # NA may be a variety: North American.
        given = {name: "" if cells.get(name) in _MISSING else cells.get(name, "") for name in _OPTIONAL}
        start, end = (_seconds(origin, given.pop(name)) for name in ("start", "end"))
        if start is None and end is not None:
            raise IsoglossError(f"{origin}: it has an end but no start. Give both, or neither for the whole file.")
        if end is not None and end <= (start or 0):
            raise IsoglossError(f"{origin}: it ends at {end:g} s, no later than it starts. Correct the times.")
        if (split := given.pop("split").lower()) and split not in SPLITS:
            raise IsoglossError(f"{origin}: the split is {split!r}. Write train, dev or test.")
        found = find(cells["file"])
        if len(found) > 1:
            raise IsoglossError(f"{origin}: {cells['file']} may be {found[0]} or {found[1]}. Give its whole path.")
        if not found:
            dropped[f"line_{line}"] = f"{table.name}:{line} names {cells['file']!r}, which is no audio file there"
        elif not cells["variety"].strip("?- ") or cells["variety"] == "#N/A":
            dropped[f"line_{line}"] = f"{table.name}:{line} gives no variety"
        else:
            sex, split = _SEXES.get(given["sex"].lower(), ""), SPLITS.get(split, "")
            labels = cells["variety"], given["speaker"], given["group"], sex, split
            yield Item(
                origin,
                found[0],
                *labels,
                given["text"],
                start or 0,
                end,
                _place(origin, given["latitude"], given["longitude"]),
                age=_age(given["age"]),
                session=label_id(given["session"]),
            )


class _Finder:
    """A cell may be a path from any system, in any letter case, and may lack its first folders or its suffix."""

    def __init__(self, corpus: Path, audio: Iterable[Path]) -> None:
        self._corpus = corpus
        self._by_name: dict[str, list[Path]] = {}
        for path in audio:
            for name in (path.name, path.stem):
                self._by_name.setdefault(_folded(name), []).append(path)

    def __call__(self, cell: str) -> list[Path]:
        parts = [_folded(part) for part in PureWindowsPath(cell).parts]
        exact, found = self._corpus / cell.replace("\\", "/"), self._by_name.get("".join(parts[-1:]), [])
        if exact in found or (exact.suffix.lower() in AUDIO_SUFFIXES and os.path.isfile(exact)):
            return [exact]
        if PureWindowsPath(cell).anchor:
            return [path for path in found if _ends_with(parts[:-1], self._folders(path))]
        return [path for path in found if _ends_with(self._folders(path), parts[:-1])]

    def _folders(self, path: Path) -> list[str]:
        return [_folded(part) for part in path.parent.relative_to(self._corpus).parts]


def _ends_with(whole: list[str], end: list[str]) -> bool:
    return not end or whole[-len(end) :] == end


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _check_decimal_marks(table: Path, rows: Sequence[Row]) -> None:
    times = [(line, cells.get(name, "")) for line, cells in rows for name in ("start", "end")]
    commas, points = ([(line, text) for line, text in times if mark in text] for mark in ",.")
    # Thousands would also need times under 1000 s to be whole, so a single other comma settles it.
    unclear = commas and (points or all(_MAYBE_THOUSANDS.fullmatch(text) for _, text in commas))
    remedy = "may hold a decimal comma or a thousands separator. Write all times with a decimal point alone."
    raise_problems([f"{table}:{line}: {text} {remedy}" for line, text in commas[:1] if unclear])


def _seconds(origin: str, text: str) -> float | None:
    if not text:
        return None
    if not (time := _TIME.fullmatch(text)):
        raise IsoglossError(f"{origin}: {text!r} is no time. Write seconds, such as 83.5, or 0:01:23.5.")
    return 3600 * int(time["h"] or 0) + 60 * int(time["m"] or 0) + float(time["s"].replace(",", "."))


def _age(text: str) -> str:
    """A range, such as 20-29 or 60+, counts as its first number. A year of birth is no age."""
    years = re.search(r"\d+", text, re.ASCII)
    return years[0] if years and len(years[0]) <= 3 and has_sound_value("spk2age", years[0]) else ""


def _place(origin: str, *coordinates: str) -> str:
    place = " ".join(text.replace(",", ".").replace("−", "-") for text in coordinates).strip()
    if not has_sound_value("utt2place", place):
        raise IsoglossError(f"{origin}: {place!r} is no place. Give a latitude and a longitude in decimal degrees.")
    return place
