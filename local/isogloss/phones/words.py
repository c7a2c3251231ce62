"""From a transcript to its words and sentences."""

import re
import unicodedata

# These stand for something that is spoken or heard, so they must not vanish like punctuation.
_KEPT_MARKS = "%&#@[]<>{}"
_SENTENCE_END = re.compile(r"[.!?。！？]+\s")
_FEWEST_SENTENCE_WORDS = 3


def normal_form(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower().replace("’", "'").replace("i\u0307", "i")


def words_of(text: str) -> list[str]:
    """Lower case NFC, without punctuation. Apostrophes and hyphens stay inside a word."""
    letters = (" " if _is_punctuation(letter) else letter for letter in normal_form(text))
    return [word for token in "".join(letters).replace("--", " ").split() if (word := token.strip("'-"))]


def sentences_of(text: str) -> set[str]:
    """The whole text, and each sentence in it that is long enough to be learnt by heart."""
    parts = [words for part in _SENTENCE_END.split(text) if len(words := words_of(part)) >= _FEWEST_SENTENCE_WORDS]
    return {" ".join(words) for words in [words_of(text), *parts] if words}


def _is_punctuation(letter: str) -> bool:
    return unicodedata.category(letter)[0] == "P" and letter not in _KEPT_MARKS + "'-"
