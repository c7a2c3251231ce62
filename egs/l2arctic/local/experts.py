"""The experts' labels: `AH0` as it should be, `DH,D,s` replaced, `R,sil,d` deleted, or `sil,T,a` added."""

import re
from collections.abc import Iterator
from pathlib import Path

from isogloss.data.alignments import read_alignment
from isogloss.phones.maps import NO_PHONE, PhoneMap

_SILENCES = ("", "SIL", "SP", "SPN")
_TO_IPA = PhoneMap("arpabet")


def expert_pairs(textgrid: Path) -> Iterator[tuple[str, str]]:
    """Each canonical phone, and what was heard in its place. Additions are no tokens."""
    for mark in read_alignment(textgrid, "phones"):
        canonical, heard, *_ = (*map(_phone, mark.token.split(",")[:2]), _phone(mark.token))
        if canonical != NO_PHONE:
            yield canonical, heard


def _phone(label: str) -> str:
    """Without stress, and without the star for an accented form of the same phone. `err` stays a phone of its own."""
    plain = re.sub(r"[^A-Z]", "", label.upper()).replace("AX", "AH")
    return NO_PHONE if plain in _SILENCES else _TO_IPA([plain])[0]
