"""Keeping a recogniser's labels for silence and noise out of the phones."""

import re
from collections.abc import Sequence

from isogloss.data.ctm import Mark
from isogloss.phones.maps import PhoneMap, Phones

# Of Kaldi, MFA, HTK and TIMIT. Mixed case is spared, since `Sp` is a cluster in SAMPA.
_NAMES = "sil|silence|sp|spn|nsn|noise|pau|epi|h#|brth"
_NOT_SPEECH = re.compile(rf"!?({_NAMES}|{_NAMES.upper()})(_[BEIS])?|<.+>|\[.+\]|\+.+\+|#\d+|\|")


class SpeechMap(PhoneMap):
    """Drops what is no speech once mapped, so that a map can still turn a token such as `sp` into phones."""

    def __call__(self, phones: Sequence[str]) -> Phones:
        return tuple(phone for phone in super().__call__(phones) if not _NOT_SPEECH.fullmatch(phone))

    def of_marks(self, marks: Sequence[Mark]) -> list[Mark]:
        return [mark for mark in super().of_marks(marks) if not _NOT_SPEECH.fullmatch(mark.token)]
