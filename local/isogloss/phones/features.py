"""How alike two phones are, from PanPhon's articulatory features."""

import csv
import functools
import unicodedata
from collections.abc import Iterator, Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np

_LOOKALIKES = str.maketrans({"g": "ɡ", ":": "ː", "ɚ": "əɹ", "ɝ": "ɜɹ", "ʦ": "ts", "ʧ": "tʃ", "ʤ": "dʒ", "ᵻ": "ɨ"})
_DIACRITICS = ("Mn", "Lm", "Sk")
_LONGEST_SEGMENT = 12
_STRESS = "ˈˌ"
# Manner and place outweigh voicing and the finer features.
_WEIGHTS = {"syl": 1, "son": 1.5, "cons": 1, "cont": 1, "nas": 1, "cor": 1, "lab": 0.75, "hi": 0.75, "lo": 0.75}
_WEIGHTS |= {"back": 0.75, "ant": 0.5, "voi": 0.5, "round": 0.5, "lat": 0.5, "long": 0.1, "hitone": 0, "hireg": 0}
_OTHER_WEIGHT = 0.25
_FARTHEST = 6.0
# An insertion or a deletion costs 1. A substitution costs from the first of these to the second.
_NEAREST_COST, _FARTHEST_COST = 0.4, 1.9
_UNKNOWN_COST = 1.3
_NEVER = 9.0


class _Table(NamedTuple):
    names: list[str]
    signs: dict[str, list[str]]
    """Of each segment's features: +, - or 0."""


def ipa_form(phone: str) -> str:
    """One spelling for a phone, so that neither Unicode form nor ASCII g passes for a change."""
    return unicodedata.normalize("NFC", phone).replace("g", "ɡ") if _segments(phone) is not None else phone


def is_known(phone: str) -> bool:
    return _segments(phone) is not None


def is_vowel(phone: str) -> bool:
    """Diphthongs count, with their glides."""
    segments = _segments(phone)
    return segments is not None and bool(((_feature(segments, "syl") > 0) & (_feature(segments, "cons") < 0)).any())


def segment_features(phone: str) -> list[dict[str, float]]:
    """Each feature as 1, -1 or 0, for each segment of the phone. Empty if it is not IPA."""
    segments = _segments(phone)
    return [] if segments is None else [dict(zip(_table().names, values, strict=True)) for values in segments.tolist()]


def substitution_costs(phones: Sequence[str]) -> np.ndarray:
    """[phones, phones]. A vowel never stands for an obstruent or a nasal, so such a pair cannot be a finding."""
    known = np.array([is_known(phone) for phone in phones], bool)
    weights = np.array([_WEIGHTS.get(name, _OTHER_WEIGHT) for name in _table().names])
    # A diphthong or an affricate is compared at its start and at its end.
    ends = np.array([parts[[0, -1]] for parts in map(_segments, phones) if parts is not None]).reshape(
        -1, 2, len(weights)
    )
    distances = np.array([(np.abs(ends - one) / 2 @ weights).mean(1) for one in ends]).reshape(len(ends), len(ends))
    costs = np.full((len(phones), len(phones)), _UNKNOWN_COST, np.float32)
    costs[np.ix_(known, known)] = np.interp(distances, [0, _FARTHEST], [_NEAREST_COST, _FARTHEST_COST])
    vowel, closed = (np.array([test(phone) for phone in phones], bool) for test in (is_vowel, _is_obstruent_or_nasal))
    costs[np.outer(vowel, closed) | np.outer(closed, vowel)] = _NEVER
    np.fill_diagonal(costs, 0)
    return costs


def _is_obstruent_or_nasal(phone: str) -> bool:
    segments = _segments(phone)
    if segments is None or (_feature(segments, "syl") > 0).any():
        return False
    return bool(((_feature(segments, "son") < 0) | (_feature(segments, "nas") > 0)).any())


def _feature(segments: np.ndarray, name: str) -> np.ndarray:
    return segments[:, _table().names.index(name)]


@functools.cache
def _segments(phone: str) -> np.ndarray | None:
    """[segments, features], or None for what is not IPA. Diacritics that PanPhon lacks are skipped."""
    spelt = unicodedata.normalize("NFD", phone.translate(_LOOKALIKES)).strip(_STRESS)
    segments = list(_split(spelt))
    covered = "".join(segments)
    if not any(map(str.isalpha, covered)) or any(
        letter not in covered and unicodedata.category(letter) not in _DIACRITICS for letter in spelt
    ):
        return None
    return np.array([["-0+".index(sign) - 1 for sign in _table().signs[segment]] for segment in segments], float)


def _split(spelt: str) -> Iterator[str]:
    """The longest segment at each place. A letter that begins none is passed over."""
    while spelt:
        end = next((end for end in range(min(len(spelt), _LONGEST_SEGMENT), 0, -1) if spelt[:end] in _table().signs), 0)
        if end:
            yield spelt[:end]
        spelt = spelt[end or 1 :]


@functools.cache
def _table() -> _Table:
    """PanPhon's own reader takes two seconds."""
    path = Path(str(distribution("panphon").locate_file("panphon/data/ipa_all.csv")))
    (_, *names), *rows = csv.reader(path.read_text("utf-8").splitlines())
    return _Table(names, {unicodedata.normalize("NFD", segment): signs for segment, *signs in rows})
