"""Hangul syllables as the letters that MFA's Korean jamo dictionary uses."""

import unicodedata


def to_jamo(word: str) -> str:
    """Compatibility jamo, so that a consonant is one letter at either end of its syllable. Other scripts pass."""
    return "".join(_letters(syllable) if "가" <= syllable <= "힣" else syllable for syllable in word)


def _letters(syllable: str) -> str:
    names = (unicodedata.name(part).split(" ", 2)[2] for part in unicodedata.normalize("NFD", syllable))
    return "".join(unicodedata.lookup(f"HANGUL LETTER {name}") for name in names)
