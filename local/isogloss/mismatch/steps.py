"""A corpus's alignments as one long table: a step for each canonical phone and each inserted one."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from isogloss.mismatch.transcripts import NONE, Transcript
from isogloss.phones.alignment import GAP, align, closest_variants, ends_of
from isogloss.runtime.parallel import parallel_map

_BLOCK = 2000

type _Joined = tuple[np.ndarray, np.ndarray]
"""An array of each utterance, end to end, and where each ends."""


@dataclass
class Steps:
    canonical: np.ndarray
    recognized: np.ndarray
    word: np.ndarray
    """Within the utterance. An inserted phone goes with the word before it, if there is one."""
    place: np.ndarray
    """Among the utterance's recognised phones, or GAP."""
    item: np.ndarray
    """The utterance's place among the transcripts."""

    @classmethod
    def of(cls, items: Sequence[Transcript], costs: np.ndarray) -> Steps:
        def of_block(block: Sequence[Transcript]) -> tuple[np.ndarray, np.ndarray]:
            parts = zip(*((one.phones, one.variant_ends, one.word_ends, one.recognized) for one in block), strict=True)
            phones, variant_ends, word_ends, heard = ((np.concatenate(arrays), ends_of(arrays)) for arrays in parts)
            return _aligned(phones, variant_ends, word_ends, heard, costs)

        tables, counts = zip(*parallel_map(of_block, itertools.batched(items, _BLOCK, strict=False)), strict=True)
        canonical, recognized, word, place = np.concatenate(tables, axis=1)
        owner = np.repeat(np.arange(len(items), dtype=np.int32), np.concatenate(counts))
        return cls(canonical, recognized, word, place, owner)

    def confusion(self, group_of_item: np.ndarray, phones: int) -> np.ndarray:
        """[groups, canonical, recognised]"""
        groups = int(group_of_item.max()) + 1
        cells = (group_of_item[self.item] * phones + self.canonical) * phones + self.recognized
        return np.bincount(cells, minlength=groups * phones**2).reshape(groups, phones, phones)

    def of_item(self, item: int) -> slice:
        return slice(*np.searchsorted(self.item, np.array([item, item + 1], self.item.dtype)).tolist())

    def of_word(self, step: int) -> slice:
        """The steps of the word that holds this one."""
        item_steps = self.of_item(self.item[step])
        return slice(
            *(
                item_steps.start + np.searchsorted(self.word[item_steps], [self.word[step], self.word[step] + 1])
            ).tolist()
        )


@njit(cache=True, nogil=True)
def _aligned(
    phones: _Joined, variant_ends: _Joined, word_ends: _Joined, recognized: _Joined, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The first four columns of Steps, and each utterance's number of steps."""
    table, filled = np.empty((4, len(phones[0]) + len(recognized[0])), np.int16), 0
    counts = np.empty(len(phones[1]) - 1, np.int32)
    for item in range(len(counts)):
        heard = _of_item(recognized, item)
        canonical, words = _closest(
            _of_item(phones, item), _of_item(variant_ends, item), _of_item(word_ends, item), heard, costs
        )
        pairs, word = align(canonical, heard, costs), words[0]
        counts[item] = len(pairs)
        for step in range(len(pairs)):
            left, right = pairs[step, 0], pairs[step, 1]
            word = word if left == GAP else words[left]
            table[0, filled] = NONE if left == GAP else canonical[left]
            table[1, filled] = NONE if right == GAP else heard[right]
            table[2, filled], table[3, filled] = word, right
            filled += 1
    return table[:, :filled].copy(), counts


@njit(cache=True, nogil=True)
def _of_item(joined: _Joined, item: int) -> np.ndarray:
    return joined[0][joined[1][item] : joined[1][item + 1]]


@njit(cache=True, nogil=True)
def _closest(
    phones: np.ndarray, variant_ends: np.ndarray, word_ends: np.ndarray, heard: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The canonical phones under each word's closest variant, and each phone's word."""
    picks = np.zeros(len(word_ends) - 1, np.int32)
    if len(variant_ends) > len(word_ends):
        picks = closest_variants(phones, variant_ends, word_ends, heard, costs)
    kept, words, count = np.empty_like(phones), np.empty_like(phones), 0
    for word in range(len(picks)):
        variant = word_ends[word] + picks[word]
        for place in range(variant_ends[variant], variant_ends[variant + 1]):
            kept[count], words[count] = phones[place], word
            count += 1
    return kept[:count], words[:count]
