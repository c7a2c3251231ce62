"""A corpus's alignments as one long table: a step for each canonical phone and each inserted one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.mismatch.transcripts import NONE, Transcript
from isogloss.phones.alignment import GAP, align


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
    def of(cls, items: Sequence[Transcript], costs: np.ndarray) -> "Steps":
        parts = []
        for item in items:
            phones, words = item.closest(costs)
            left, right = align(phones, item.recognized, costs).T
            canonical = np.where(left == GAP, NONE, phones[left])
            recognized = np.where(right == GAP, NONE, item.recognized[right])
            word = words[np.maximum.accumulate(left.clip(0))]
            parts.append(np.array([canonical, recognized, word, right], np.int16))
        owner = np.repeat(np.arange(len(items), dtype=np.int32), [part.shape[1] for part in parts])
        canonical, recognized, word, place = np.concatenate(parts, axis=1)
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
        own = self.of_item(self.item[step])
        return slice(*(own.start + np.searchsorted(self.word[own], [self.word[step], self.word[step] + 1])).tolist())
