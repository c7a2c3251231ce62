"""Pronunciation dictionaries: `word phones`, as Kaldi, MFA and CMU write them."""

import itertools
import re
import unicodedata
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from isogloss.errors import IsoglossError
from isogloss.phones.hangul import to_jamo
from isogloss.phones.maps import Phones
from isogloss.phones.words import normal_form
from isogloss.runtime.text import read_saved_text, write_lines

type Lexicon = dict[str, list[Phones]]
"""Each word's variants, in the dictionary's order."""

_NUMBER = re.compile(r"\d+(?P<fraction>[.,]\d+)?(?P<exponent>e-\d+)?", re.ASCII)
_VARIANT_NUMBER = re.compile(r"\(\d+\)$")
_COMMENT = re.compile(r"$|;;|# ")
_NOT_A_WORD = re.compile(r'.[,; ].|^".*"$')
_NOT_SPEECH = {"spn", "sil", "SPN", "SIL", "NSN"}


def read_lexicon(path: Path) -> Lexicon:
    """Entries for noise and for unknown words are left out. Where a line has a tab, the word ends there.

    Words keep their case, unless all are in capitals.
    """
    lines = enumerate((line.strip() for line in read_saved_text(path).text.split("\n")), start=1)
    rows = [(n, *_word_and_rest(line)) for n, line in lines if not _COMMENT.match(line)]
    if 2 * sum(bool(_NOT_A_WORD.search(row[1])) for row in rows) >= len(rows):
        raise IsoglossError(f"{path}:1: not a dictionary. Write each word, a tab and its phones, without quotes.")
    lexicon: Lexicon = {}
    columns = min(len(_leading_numbers(rest)) for _, _, rest in rows)
    columns *= any(rest.startswith(("0", "1")) for _, _, rest in rows)
    has_tab_columns = any(" " in rest for _, _, rest in rows)
    is_in_capitals = "".join(word for _, word, rest in rows if _NOT_SPEECH.isdisjoint(rest.split())).isupper()
    for number, word, rest in rows:
        written = _without_numbers(rest, columns, has_tab_columns)
        if not (phones := tuple(written.split())):
            raise IsoglossError(f"{path}:{number}: {word} has no phones. Add them, or remove the line.")
        if "\t" in written and " " in written:
            raise IsoglossError(f"{path}:{number}: another column follows the phones. Remove it.")
        if not _NOT_SPEECH.intersection(phones):
            word = unicodedata.normalize("NFC", _VARIANT_NUMBER.sub("", word.strip()))
            variants = lexicon.setdefault(normal_form(word) if is_in_capitals else word, [])
            variants += [phones] * (phones not in variants)
    return lexicon


def _word_and_rest(line: str) -> tuple[str, str]:
    word, *rest = line.split("\t" if "\t" in line else None, 1)
    return word, "".join(rest).partition(" # ")[0].strip()


def _leading_numbers(rest: str) -> list[re.Match[str]]:
    """The last field is a phone in any case."""
    if not rest[:1].isdigit():
        return []
    return list(filter(None, itertools.takewhile(bool, map(_NUMBER.fullmatch, rest.split()[:-1]))))


def _without_numbers(rest: str, columns: int, has_tab_columns: bool) -> str:
    """MFA's probabilities, and NLTK's numbers of variants. In SAMPA, 2 and 9 are vowels.

    So a whole number is a phone, unless every line has it, a fraction follows it or a tab sets it off.
    """
    if not (numbers := _leading_numbers(rest)):
        return rest
    fractions = [place for place, number in enumerate(numbers, start=1) if number.lastgroup]
    set_off = len(rest.rpartition("\t")[0].split()) * has_tab_columns
    return rest.split(None, max(columns, *fractions, min(set_off, len(numbers))))[-1]


def write_lexicon(path: Path, lexicon: Mapping[str, Sequence[Phones]]) -> None:
    write_lines(path, (f"{word}\t{' '.join(phones)}" for word in sorted(lexicon) for phones in lexicon[word]))


def look_up(lexicon: Lexicon, word: str) -> list[Phones]:
    return lexicon.get(word) or lexicon.get(to_jamo(word), [])


def cmu_dictionary() -> Path:
    """The copy that CMU ships with PocketSphinx, in ARPAbet without stress."""
    package = find_spec("pocketsphinx")
    return Path(str(package and package.origin)).parent / "model" / "en-us" / "cmudict-en-us.dict"
