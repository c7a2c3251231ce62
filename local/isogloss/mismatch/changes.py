"""Where each change could happen, and where it did."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from isogloss.mismatch.steps import Steps
from isogloss.mismatch.transcripts import NONE

POSITIONS = ("medial", "initial", "final", "whole", "boundary")
"""In the word. An insertion is medial, or at a boundary."""
_FEWEST_TOKENS = 5

type Codes = tuple[int, ...]


class Sites(NamedTuple):
    """The tokens of one phone, or of two in a row, or the gaps between phones."""

    step: np.ndarray
    position: np.ndarray
    after: np.ndarray
    """The canonical phone before, across words. It is NONE at the utterance's edge, and so is `before`."""
    before: np.ndarray


class Change(NamedTuple):
    canonical: Codes
    recognized: Codes
    sites: Sites
    hits: np.ndarray
    """The places in `sites` where it happened."""
    edits: np.ndarray
    """[hits, 1 or 2]: the steps that make it up."""


def changes(steps: Steps) -> Iterator[Change]:
    """Every change that occurs a few times: one phone to one or to none, none to one, two to one, and one to two."""
    tokens = np.flatnonzero(steps.canonical != NONE)
    phone, item, word = steps.canonical[tokens], steps.item[tokens], steps.word[tokens]
    opens = np.append(True, item[1:] != item[:-1])
    initial = opens | np.append(True, word[1:] != word[:-1])
    closes, final = np.roll(opens, -1), np.roll(initial, -1)
    after, before = np.where(opens, NONE, np.roll(phone, 1)), np.where(closes, NONE, np.roll(phone, -1))

    def sites(first: np.ndarray, last: np.ndarray) -> Sites:
        return Sites(tokens[first], (initial[first] + 2 * final[last]).astype(np.int8), after[first], before[last])

    edited = np.flatnonzero(steps.canonical != steps.recognized)
    single, double = edited[:, None], _neighbouring_edits(steps, edited)
    by_canonical: dict[Codes, list[tuple[Codes, np.ndarray]]] = {}
    for edits in (single, double):
        for canonical, recognized, kind_edits in _kinds(steps, edits):
            by_canonical.setdefault(canonical, []).append((recognized, kind_edits))
    by_phone = {code: np.flatnonzero(phone == code) for code in np.unique(phone).tolist()}
    for canonical, outcomes in sorted(by_canonical.items(), key=lambda entry: entry[0]):
        if canonical:
            first = by_phone[canonical[0]]
            first = first[before[first] == canonical[1]] if len(canonical) == 2 else first
            found = sites(first, first + len(canonical) - 1)
        else:
            # A gap follows each phone, and one more opens each utterance.
            leading = np.flatnonzero(opens)
            found = Sites(
                np.insert(tokens, leading, np.searchsorted(steps.item, item[leading])),
                np.insert(final, leading, True) * np.int8(POSITIONS.index("boundary")),
                np.insert(phone, leading, NONE),
                np.insert(before, leading, phone[leading]),
            )
        for recognized, kind_edits in outcomes:
            anchor = kind_edits[np.arange(len(kind_edits)), (steps.canonical[kind_edits] != NONE).argmax(1)]
            hits, once = np.unique(np.searchsorted(found.step, anchor, "right") - 1, return_index=True)
            yield Change(canonical, recognized, found, hits, kind_edits[once])


def _neighbouring_edits(steps: Steps, edited: np.ndarray) -> np.ndarray:
    """A substitution next to a deletion or an insertion may be one change. Which phone got which part is chance."""
    pairs = np.stack([edited[:-1], edited[1:]], axis=1)[np.diff(edited) == 1]
    has_gap = (steps.canonical[pairs] == NONE) | (steps.recognized[pairs] == NONE)
    return pairs[(has_gap.sum(1) == 1) & (steps.item[pairs[:, 0]] == steps.item[pairs[:, 1]])]


def _kinds(steps: Steps, edits: np.ndarray) -> Iterator[tuple[Codes, Codes, np.ndarray]]:
    sides = [side[edits].astype(np.int64) for side in (steps.canonical, steps.recognized)]
    # Gaps go last, so that both ways of aligning two phones with one are alike.
    sides = [np.take_along_axis(side, np.argsort(side == NONE, axis=1, kind="stable"), 1) for side in sides]
    keys = np.hstack(sides) @ (1 << 12 * np.arange(2 * edits.shape[1]))
    order = np.argsort(keys, kind="stable")
    _, starts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    for start, count in zip(starts[counts >= _FEWEST_TOKENS], counts[counts >= _FEWEST_TOKENS], strict=True):
        canonical, recognized = (tuple(code for code in side[order[start]].tolist() if code != NONE) for side in sides)
        yield canonical, recognized, edits[order[start : start + count]]
