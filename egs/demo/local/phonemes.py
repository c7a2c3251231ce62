"""The demo language's phonemes, in IPA and in espeak's spelling."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isogloss.audio.espeak import Voice, phonemes_of

VOWELS = {
    "æ": "a",
    "ɑː": "A:",
    "ɛ": "E",
    "ɪ": "I",
    "iː": "i:",
    "ɒ": "0",
    "ɔː": "O:",
    "ʊ": "U",
    "uː": "u:",
    "ʌ": "V",
    "ə": "@",
    "ɜː": "3:",
    "eɪ": "eI",
    "aɪ": "aI",
    "ɔɪ": "OI",
    "əʊ": "oU",
    "aʊ": "aU",
    "eə": "e@",
}
CONSONANTS = {
    **{letter: letter for letter in "pbtdkfvszhmnlwj"},
    "ɡ": "g",
    "θ": "T",
    "ð": "D",
    "ʃ": "S",
    "ʒ": "Z",
    "tʃ": "tS",
    "dʒ": "dZ",
    "ŋ": "N",
    "ɹ": "r",
}
SPELLING = VOWELS | CONSONANTS
IPA = {spelling: phone for phone, spelling in SPELLING.items()}
# espeak draws finer distinctions, which would be the same sound under two names.
_MERGED = {
    "aa": "A:",
    "A@": "A:",
    "O@": "O:",
    "o@": "O:",
    "O": "0",
    "O2": "0",
    "i": "i:",
    "I2": "I",
    "I#": "I",
    "3": "@",
    "a#": "@",
    "@2": "@",
    "@5": "@",
    "@L": "@ l",
    "aI@": "aI @",
    "aI2": "aI",
    "t2": "t",
    "w#": "w",
}


class Phoneme(NamedTuple):
    phone: str
    stress: str = ""

    def __str__(self) -> str:
        return self.stress + SPELLING[self.phone]


def pronounce(word: str) -> list[Phoneme]:
    """The standard pronunciation, which is espeak's British English."""
    phonemes = []
    for written in phonemes_of(word, Voice("en")):
        bare = written.lstrip("',")
        for index, part in enumerate(_MERGED.get(bare, bare).split()):
            phonemes.append(Phoneme(IPA[part], "" if index else written.removesuffix(bare)))
    return phonemes


def scrambled(word: Sequence[Phoneme], generator: np.random.Generator) -> list[Phoneme]:
    """A nonsense word of the same shape: half its phones give way to any other vowel or consonant."""

    def other(phoneme: Phoneme) -> Phoneme:
        return phoneme._replace(phone=str(generator.choice(list(VOWELS if phoneme.phone in VOWELS else CONSONANTS))))

    return [other(phoneme) if generator.random() < 0.5 else phoneme for phoneme in word]
