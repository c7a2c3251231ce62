"""From a transcript to its words and sentences."""

import re
import unicodedata

# These stand for something that is spoken or heard, so they must not vanish like punctuation.
_KEPT_MARKS = "%&#@[]<>{}"
_NOTE = re.compile(r"(?<![\w()])\(++[^()]*+\)++(?![\w(])")
_TIMED_PAUSE = re.compile(r"\(([.…]+|\d*[.,:]\d+s?|-+)\)")
_BRACKET_IN_WORD = re.compile(r"(?<=\w)\((\w+)\)|\((\w+)\)(?=\w)")
_SENTENCE_END = re.compile(r"[.!?。！？]+\s")
_FEWEST_SENTENCE_WORDS = 3


def normal_form(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower().replace("’", "'").replace("i\u0307", "i")


def tokens_of(text: str) -> list[str]:
    """As written, in NFC. A note in round brackets is one token, the pause (.) is none, and (be)cause is a word."""
    text = unicodedata.normalize("NFC", text).replace("（", " (").replace("）", ") ")
    text = _BRACKET_IN_WORD.sub(r"\1\2", _TIMED_PAUSE.sub(" ", text))
    return _NOTE.sub(lambda note: f" {'_'.join(note[0].split())} ", text).split()


def is_note(token: str) -> bool:
    """Such as (laughs), or words that the transcriber was unsure of. Both leave sound that has no phones."""
    return token.startswith("(") and token.endswith(")")


def words_of(text: str) -> list[str]:
    """For comparing texts: lower case NFC, without punctuation. Apostrophes and hyphens stay inside a word."""
    letters = (" " if is_punctuation(letter) and letter not in "'-" else letter for letter in normal_form(text))
    return [word for token in "".join(letters).replace("--", " ").split() if (word := token.strip("'-"))]


def sentences_of(text: str) -> set[str]:
    """The whole text, and each sentence in it that is long enough to be learnt by heart."""
    parts = [words for part in _SENTENCE_END.split(text) if len(words := words_of(part)) >= _FEWEST_SENTENCE_WORDS]
    return {" ".join(words) for words in [words_of(text), *parts] if words}


def is_punctuation(letter: str) -> bool:
    return unicodedata.category(letter)[0] == "P" and letter not in _KEPT_MARKS
