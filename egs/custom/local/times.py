"""A table's times, in whichever unit."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from headings import TIMES, unit_of
from options import TimeUnit
from peeking import form_of

from isogloss.data.sheets import Sheet
from isogloss.errors import IsoglossError

_SECONDS_IN = {"s": 1, "mm:ss": 1, "ms": 0.001, "min": 60, "samples": 1}
_NUMBER = r"(?P<number>(\d{1,12}([.,]\d*)?|[.,]\d+)([eE][+-]?0*\d)?)"
_TIME = re.compile(rf"((?:(?P<h>\d{{1,3}}):)?(?P<m>\d{{1,3}}):)?{_NUMBER} ?(?P<unit>ms|s)?", re.ASCII)
_MAYBE_THOUSANDS = {",": re.compile(r"[1-9]\d{0,2},\d{3}"), ".": re.compile(r"[1-9]\d{0,2}\.\d{3}")}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[ ',.])\d{3}((?P=mark)\d{3})*(?P<fraction>(?!(?P=mark))[.,]\d+)?")


class Times:
    def __init__(self, sheet: Sheet, unit: TimeUnit | None) -> None:
        stated = {role: unit_of(sheet.headings[role]) for role in TIMES if role in sheet.headings}
        shared = next(filter(None, stated.values()), "s")
        self.units = {role: unit or its_own or shared for role, its_own in stated.items()}
        for role in (role for role, name in self.units.items() if name not in _SECONDS_IN):
            raise IsoglossError(
                f"{sheet.place}: the unit of {sheet.headings[role]!r} is unknown. Set corpus.time_unit to one of "
                f"{', '.join(_SECONDS_IN)}, or rename the column if it holds no times."
            )
        self._check_decimal_marks(sheet)

    def of(self, origin: str, cells: Mapping[str, str], audio: Path) -> tuple[float, float | None]:
        start, end, duration = (self._seconds(origin, role, cells.get(role, ""), audio) for role in TIMES)
        if start is None and end is not None:
            raise IsoglossError(f"{origin}: it has an end but no start. Give both, or neither for the whole file.")
        end = end if start is None or duration is None else start + duration
        if end is not None and end <= (start or 0):
            raise IsoglossError(f"{origin}: it ends at {end:g} s, no later than it starts. Correct the times.")
        return start or 0, end

    def _seconds(self, origin: str, role: str, text: str, audio: Path) -> float | None:
        if not text:
            return None
        time, unit = _TIME.fullmatch(_plain(text)), self.units[role]
        number = float(time["number"].replace(",", ".")) if time else 0
        if not time or (time["m"] and number >= 60):
            raise IsoglossError(f"{origin}: {text!r} is no time. Write seconds, such as 83.5, or 0:01:23.5.")
        if time["m"] and not time["h"] and time["number"].isdigit() and unit not in ("mm:ss", "min"):
            raise IsoglossError(
                f"{origin}: {text!r} may be minutes and seconds, or hours and minutes. Set corpus.time_unit=mm:ss, "
                "or write it as 0:01:30."
            )
        if time["h"] and unit == "mm:ss" and not number:
            # A spreadsheet takes a typed 1:30 for half past one, and stores 1:30:00.
            return 60 * int(time["h"]) + int(time["m"])
        if time["m"]:
            return 3600 * int(time["h"] or 0) + 60 * int(time["m"]) + number
        unit = time["unit"] or unit
        return round(number * _SECONDS_IN[unit] / (form_of(audio).rate if unit == "samples" else 1), 6)

    def _check_decimal_marks(self, sheet: Sheet) -> None:
        times = [(line, _plain(cells[role])) for line, cells in sheet.rows for role in self.units]
        marked = {mark: [(line, text) for line, text in times if mark in text] for mark in ",."}
        are_whole = set(self.units.values()) <= {"ms", "samples"} and not sheet.form.startswith("sheet")
        for mark, name in {",": "comma", ".": "point"}.items():
            # Thousands would also need times under 1000 to be whole, so a single other such mark settles it.
            are_thousands = all(_MAYBE_THOUSANDS[mark].fullmatch(text) for _, text in marked[mark])
            if marked[mark] and ((are_thousands or marked["."]) if mark == "," else (are_thousands and are_whole)):
                line, text = marked[mark][0]
                raise IsoglossError(
                    f"{sheet.place}:{line}: {text} may hold a decimal {name} or a thousands separator. Write all "
                    "times without thousands separators, and any fractions with a point."
                )


def _plain(text: str) -> str:
    """In ASCII digits, and without what can only be thousands separators."""
    text = unicodedata.normalize("NFKC", text)
    if (found := _GROUPED.fullmatch(text)) and (found["fraction"] or found[2] or found["mark"] in " '"):
        return text.replace(found["mark"], "")
    return text
