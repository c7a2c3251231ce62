"""What a table's cells mean."""

import re
from collections.abc import Collection

from isogloss.data.checks import has_sound_value
from isogloss.errors import IsoglossError

# What people, R, pandas, databases and spreadsheets write for a missing value, in any case.
_MISSING = {"n/a", "n.a.", "n.a", "n/d", "k.a.", "<na>", "null", "nil", "none", "unknown", "unk", "missing", "\\n"}
_MISSING |= {"undefined", "unspecified", "not available", "not applicable", "not known", "not specified", "(blank)"}
_MISSING |= {"#n/a", "#na", "#null!", "#value!", "#ref!", "#name?", "#div/0!", "#nv", "tbd"}
# Na and Nan are names.
MISSING_CODES = {"NA", "na", "NaN", "nan", "NAN"}
_SEXES = dict.fromkeys(("m", "male", "man"), "m") | dict.fromkeys(("f", "female", "w", "woman"), "f")
_SIDES = dict.fromkeys(("l", "left", "a"), 0) | dict.fromkeys(("r", "right", "b"), 1)
_CHANNEL_NUMBER = re.compile(r"(?:ch|channel)?\W*([0-9]{1,2})")
_NO_CHANNEL = {"", "mono", "both", "stereo", "mix"}


def is_missing(cell: str, not_missing: Collection[str] = ()) -> bool:
    if cell in not_missing:
        return False
    return not cell.strip("?-–—._/* ") or cell in MISSING_CODES or cell.lower() in _MISSING


def sex_of(cell: str) -> str:
    return _SEXES.get(cell.lower(), "")


def age_of(cell: str) -> str:
    """A range, such as 20-29 or 60+, counts as its first number. A year of birth is no age."""
    years = re.search(r"\d+", cell, re.ASCII)
    return years[0] if years and len(years[0]) <= 3 and has_sound_value("spk2age", years[0]) else ""


def place_of(origin: str, *coordinates: str) -> str:
    place = " ".join(text.replace(",", ".").replace("−", "-") for text in coordinates).strip()
    if not has_sound_value("utt2place", place):
        raise IsoglossError(f"{origin}: {place!r} is no place. Give a latitude and a longitude in decimal degrees.")
    return place


def channel_numbers(cells: Collection[str]) -> dict[str, int | None] | None:
    """Each cell's channel, from 0. None if they are no channels, such as `studio` and `telephone`.

    Praat counts from 1 and Kaldi from 0, so a column of nothing but 1 leaves that cell out.
    """
    numbers = {cell: int(found[1]) for cell in cells if (found := _CHANNEL_NUMBER.fullmatch(cell.lower()))}
    named = {cell: _SIDES.get(cell.lower()) for cell in cells if cell.lower() in _SIDES.keys() | _NO_CHANNEL}
    if len(numbers) + len(named) < len(cells):
        return None
    if set(numbers.values()) == {1}:
        return named
    return named | {cell: number - (0 not in numbers.values()) for cell, number in numbers.items()}
