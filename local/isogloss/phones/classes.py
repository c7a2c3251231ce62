"""Articulatory classes of phones: from an HTS question file, or for IPA from PanPhon."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

from isogloss.data.tables import numbered_rows
from isogloss.errors import IsoglossError
from isogloss.phones.features import is_vowel, segment_features

type Classes = dict[str, set[str]]
type _Segment = dict[str, float]

_QUESTION = re.compile(r"""^["']?(?P<name>[^"'\s]+)["']?\s*\{(?P<patterns>.*)\}""")
_CENTRE = re.compile(r"^\*?-(?P<phone>.+)\+\*?$")
# Features and the signs that a segment must have.
_CONSONANTS = {
    "stop": "-son -cont -delrel",
    "fricative": "-son +cont",
    "nasal": "+nas",
    "lateral": "+lat",
    "approximant": "+son +cont",
    "labial": "+lab",
    "coronal": "+cor",
    "dorsal": "-cor -ant +hi",
    "voiced obstruent": "-son +voi",
    "voiceless obstruent": "-son -voi",
    "aspirated": "+sg -cont",
    "syllabic consonant": "+syl",
}
_VOWELS = {"high": "+hi", "mid": "-hi -lo", "low": "+lo", "front": "-back", "back": "+back", "rounded": "+round"}
_VOWELS |= {"long": "+long", "nasal": "+nas"}


def question_classes(path: Path) -> Classes:
    """The questions about the centre phone that name several phones."""
    classes = {}
    for number, kind, rest in numbered_rows(path):
        if kind.upper() != "QS":
            continue
        if not (question := _QUESTION.match(rest)):
            raise IsoglossError(f'{path}:{number}: write QS "name" {{pattern,pattern}}.')
        name, patterns = question["name"], [_CENTRE.match(one.strip(' \t"')) for one in question["patterns"].split(",")]
        if name.startswith("C-") and not name.startswith("C-Syl") and len(patterns) > 1 and all(patterns):
            classes[name.removeprefix("C-")] = {pattern["phone"] for pattern in patterns if pattern}
    if not classes:
        raise IsoglossError(
            f"{path}:1: no QS line asks about a class of centre phones (C-...). Give an HTS question file."
        )
    return classes


def ipa_classes(phones: Collection[str]) -> Classes:
    """A diphthong counts by its first vowel. Phones that are not IPA are in no class."""
    known = {phone: segments for phone in phones if (segments := segment_features(phone))}
    vowels = {phone: [one for one in parts if one["syl"] > 0] for phone, parts in known.items() if is_vowel(phone)}
    consonants = {phone: parts for phone, parts in known.items() if phone not in vowels}
    affricates = {
        p
        for p, parts in consonants.items()
        if parts[0]["son"] < 0 > parts[0]["cont"] and (parts[0]["delrel"] > 0 or parts[-1]["cont"] > 0)
    }
    classes = {"vowel": set(vowels), "consonant": set(consonants), "affricate": affricates}
    classes["diphthong"] = {phone for phone in vowels if sum(one["cons"] < 0 for one in known[phone]) > 1} - {"ɚ", "ɝ"}
    for name, signs in _CONSONANTS.items():
        classes[name] = {phone for phone, parts in consonants.items() if _has(signs)(parts[0])}
    classes["stop"] -= affricates
    return classes | {
        f"{name} vowel": {p for p, parts in vowels.items() if _has(s)(parts[0])} for name, s in _VOWELS.items()
    }


def _has(signs: str) -> Callable[[_Segment], bool]:
    return lambda segment: all(segment[sign[1:]] == (1 if sign[0] == "+" else -1) for sign in signs.split())
