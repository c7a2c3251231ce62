"""Pronunciation dictionaries: `word phones`, as Kaldi, MFA and CMU write them."""

import re
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from isogloss.errors import IsoglossError
from isogloss.phones.hangul import to_jamo
from isogloss.phones.maps import Phones
from isogloss.phones.words import normal_form
from isogloss.runtime.text import read_text, write_lines

type Lexicon = dict[str, list[Phones]]
"""Each word's variants, in the dictionary's order."""

# MFA's probabilities, and the variant numbers of NLTK's CMU dictionary.
_LEADING_NUMBERS = re.compile(r"^(\d+([.,]\d+)?(e-?\d+)?\s+)+")
_VARIANT_NUMBER = re.compile(r"\(\d+\)$")
_COMMENT = re.compile(r"$|;;|# ")
_NOT_A_WORD = re.compile(r'.[,; ].|^".*"$')
_NOT_SPEECH = {"spn", "sil", "SPN", "SIL", "NSN"}


def read_lexicon(path: Path) -> Lexicon:
    """Entries for noise and for unknown words are left out. Where a line has a tab, the word ends there."""
    lines = enumerate((line.strip() for line in read_text(path).split("\n")), start=1)
    rows = [(n, *_word_and_rest(line)) for n, line in lines if not _COMMENT.match(line)]
    if 2 * sum(bool(_NOT_A_WORD.search(row[1])) for row in rows) >= len(rows):
        raise IsoglossError(f"{path}:1: not a dictionary. Write each word, a tab and its phones, without quotes.")
    lexicon: Lexicon = {}
    for number, word, rest in rows:
        written = _LEADING_NUMBERS.sub("", rest.partition(" # ")[0].strip())
        if not (phones := tuple(written.split())):
            raise IsoglossError(f"{path}:{number}: {word} has no phones. Add them, or remove the line.")
        if "\t" in written and " " in written:
            raise IsoglossError(f"{path}:{number}: another column follows the phones. Remove it.")
        if not _NOT_SPEECH.intersection(phones):
            variants = lexicon.setdefault(normal_form(_VARIANT_NUMBER.sub("", word.strip())), [])
            variants += [phones] * (phones not in variants)
    return lexicon


def _word_and_rest(line: str) -> tuple[str, str]:
    word, *rest = line.split("\t" if "\t" in line else None, 1)
    return word, "".join(rest)


def write_lexicon(path: Path, lexicon: Mapping[str, Sequence[Phones]]) -> None:
    write_lines(path, (f"{word}\t{' '.join(phones)}" for word in sorted(lexicon) for phones in lexicon[word]))


def look_up(lexicon: Lexicon, word: str) -> list[Phones]:
    return lexicon.get(word) or lexicon.get(to_jamo(word), [])


def cmu_dictionary() -> Path:
    """The copy that CMU ships with PocketSphinx, in ARPAbet without stress."""
    package = find_spec("pocketsphinx")
    return Path(str(package and package.origin)).parent / "model" / "en-us" / "cmudict-en-us.dict"
