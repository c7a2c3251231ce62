"""The two transcriptions of each utterance, with phones as whole numbers."""

import itertools
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isogloss.data.datadir import DataDir
from isogloss.data.tables import Table, locate, read_table
from isogloss.errors import raise_problems
from isogloss.phones.alignment import LONGEST, ends_of
from isogloss.phones.features import ipa_form, is_known
from isogloss.phones.lexicon import Lexicon
from isogloss.phones.maps import NO_PHONE, Phones

NONE = 0
"""The number of *."""
_WORD_BREAKS = ("|", "#")
_MOST_PHONES = 1000
log = logging.getLogger(__name__)


class Inventory(dict[str, int]):
    """Numbers each phone when it is first met. Spellings of one phone get one number."""

    def __init__(self) -> None:
        super().__init__({NO_PHONE: NONE})
        self.names = [NO_PHONE]

    def __missing__(self, phone: str) -> int:
        if len(self.names) > _MOST_PHONES:
            raise_problems([f"over {_MOST_PHONES} different phones, such as {phone}. Put spaces between the phones."])
        if (name := ipa_form(phone)) not in self.names:
            self.names.append(name)
        return self.setdefault(phone, self.names.index(name))

    def encode(self, phones: Iterable[str]) -> np.ndarray:
        """Without any *."""
        return np.fromiter(filter(None, map(self.__getitem__, phones)), np.int32)


class Transcript(NamedTuple):
    utterance: str
    variety: str
    speaker: str
    words: Sequence[str]
    """Empty if their spellings are unknown."""
    phones: np.ndarray
    """Canonical: every variant of every word, end to end."""
    variant_ends: np.ndarray
    word_ends: np.ndarray
    recognized: np.ndarray


@dataclass
class Transcripts:
    items: list[Transcript]
    phones: list[str]
    dropped: dict[str, str]
    has_words: bool
    """False if the canonical phones come without word breaks."""

    @classmethod
    def from_files(cls, data: DataDir, canonical: Path, recognized: Path, text: Table, lexicon: Lexicon) -> Transcripts:
        """In the canonical file, | or # may part the words.

        Where it has the first pronunciations of `text`'s words, their other ones in `lexicon` count as standard too.
        """
        tables = [read_table(path) for path in (canonical, recognized)]
        for path, table in zip((canonical, recognized), tables, strict=True):
            if table.keys().isdisjoint(data["utt2spk"]):
                raise_problems([f"{path}:1: no line starts with an utterance of utt2spk. Write `utterance phones`."])
            unspaced = [key for key, value in table.items() if len(value) > 12 and len(value.split()) == 1]
            raise_problems(locate(path, dict.fromkeys(unspaced, "one long phone. Put spaces between the phones.")))
        builder = _Builder(data, tables[1])
        for utterance in data.utterances:
            runs = itertools.groupby(tables[0].get(utterance, "").split(), _WORD_BREAKS.__contains__)
            words, spellings = [[tuple(run)] for is_break, run in runs if not is_break], text.get(utterance, "").split()
            variants = [lexicon.get(one) or lexicon.get(one.lower(), [()]) for one in spellings] if lexicon else []
            if variants and _first_pronunciations(variants) == _first_pronunciations(words):
                words = variants
            builder.add(utterance, spellings if len(spellings) == len(words) else [], words)
        builder.dropped |= dict.fromkeys(
            (tables[0] | tables[1]).keys() - data["utt2spk"].keys(), "it is not in utt2spk"
        )
        return builder.finish(has_words=any(len(item.word_ends) > 2 or item.words for item in builder.items))


def _first_pronunciations(words: Sequence[Sequence[Phones]]) -> list[str]:
    return [phone for variants in words for phone in variants[0]]


class _Builder:
    def __init__(self, data: DataDir, recognized: Mapping[str, str]) -> None:
        self._data, self._recognized, self._inventory = data, recognized, Inventory()
        self.items: list[Transcript] = []
        self.dropped: dict[str, str] = {}

    def add(self, utterance: str, spellings: Sequence[str], words: Sequence[Sequence[Phones]]) -> None:
        variants = [
            variant if NO_PHONE not in variant else [p for p in variant if p != NO_PHONE]
            for word in words
            for variant in word
        ]
        phones = self._inventory.encode(itertools.chain.from_iterable(variants))
        heard = self._recognized.get(utterance, "").split()
        said = self._inventory.encode(itertools.filterfalse(_WORD_BREAKS.__contains__, heard))
        if not len(phones):
            self.dropped[utterance] = "it has no canonical phones"
        elif not len(said):
            self.dropped[utterance] = "it has no recognised phones"
        elif max(len(phones), len(said)) > LONGEST:
            self.dropped[utterance] = f"it has over {LONGEST:,} phones. Cut it into shorter utterances"
        else:
            labels = self._data["utt2lang"][utterance], self._data["utt2spk"][utterance]
            self.items.append(
                Transcript(utterance, *labels, spellings, phones, ends_of(variants), ends_of(words), said)
            )

    def finish(self, has_words: bool) -> Transcripts:
        if strange := [name for name in self._inventory.names[1:] if not is_known(name)]:
            log.warning("Not IPA, and so aligned without features: %s", " ".join(strange[:20]))
        return Transcripts(self.items, self._inventory.names, self.dropped, has_words)
