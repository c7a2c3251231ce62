"""Levenshtein alignment of phones as whole numbers, under any substitution costs."""

import itertools
from collections.abc import Iterable, Sequence, Sized

import numpy as np
from numba import njit

from isogloss.phones.maps import NO_PHONE

GAP = -1
LONGEST = 20_000
"""Phones in one utterance. Alignment takes a byte for each pair of them."""


def unit_costs(count: int) -> np.ndarray:
    return 1 - np.eye(count, dtype=np.float32)


def ends_of(parts: Iterable[Sized]) -> np.ndarray:
    """As `closest_variants` takes them."""
    return np.array([0, *itertools.accumulate(map(len, parts))], np.int32)


def frames_for_ctc(labels: Sequence[int]) -> int:
    """A blank must part two like labels."""
    return len(labels) + sum(first == second for first, second in itertools.pairwise(labels))


def aligned_phones(canonical: Sequence[str], recognized: Sequence[str]) -> list[tuple[str, str]]:
    """The pairs of a unit-cost alignment, with * for no phone."""
    names, codes = np.unique([*canonical, *recognized], return_inverse=True)
    first, second = np.split(codes.astype(np.int32), [len(canonical)])
    left, right = [*canonical, NO_PHONE], [*recognized, NO_PHONE]
    return [(left[i], right[j]) for i, j in align(first, second, unit_costs(len(names))).tolist()]


@njit(cache=True, nogil=True)
def align(canonical: np.ndarray, recognized: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """[steps, 2]: a position in each sequence, or GAP. From the end, ties go to substitution, then deletion."""
    moves = np.full((len(canonical) + 1, len(recognized) + 1), 2, np.uint8)
    totals = np.arange(len(recognized) + 1).astype(np.float64)
    origins = np.zeros(len(totals), np.int64)
    for row in range(len(canonical)):
        _extend(totals, origins, moves[row + 1], costs[canonical[row]], recognized)
    row, column = len(canonical), len(recognized)
    pairs, step = np.full((row + column, 2), GAP, np.int32), row + column
    while row or column:
        move, step = moves[row, column], step - 1
        if move != 2:
            row -= 1
            pairs[step, 0] = row
        if move != 1:
            column -= 1
            pairs[step, 1] = column
    return pairs[step:]


@njit(cache=True, nogil=True)
def closest_variants(
    phones: np.ndarray, variant_ends: np.ndarray, word_ends: np.ndarray, recognized: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """The variant of each word that gives the cheapest alignment of the whole utterance.

    `phones` holds all variants end to end. Both arrays of ends start with 0, and `word_ends` counts variants.
    """
    width = len(recognized) + 1
    best, moves = np.arange(width).astype(np.float64), np.empty(width, np.uint8)
    chosen, starts = np.zeros((len(word_ends) - 1, width), np.int32), np.zeros((len(word_ends) - 1, width), np.int32)
    for word in range(len(word_ends) - 1):
        before, best = best, np.full(width, np.inf)
        for variant in range(word_ends[word], word_ends[word + 1]):
            totals, origins = before.copy(), np.arange(width)
            for phone in phones[variant_ends[variant] : variant_ends[variant + 1]]:
                _extend(totals, origins, moves, costs[phone], recognized)
            for column in range(width):
                if totals[column] < best[column]:
                    best[column], chosen[word, column], starts[word, column] = totals[column], variant, origins[column]
    picks, column = np.empty(len(chosen), np.int32), width - 1
    for word in range(len(chosen) - 1, -1, -1):
        picks[word], column = chosen[word, column] - word_ends[word], starts[word, column]
    return picks


@njit(cache=True, nogil=True)
def _extend(
    totals: np.ndarray, origins: np.ndarray, moves: np.ndarray, costs: np.ndarray, recognized: np.ndarray
) -> None:
    """Take one more canonical phone, in place. Moves are 0 to substitute, 1 to delete and 2 to insert."""
    diagonal, diagonal_origin = totals[0], origins[0]
    totals[0], moves[0] = totals[0] + 1, 1
    for column in range(1, len(totals)):
        total, origin, move = diagonal + costs[recognized[column - 1]], diagonal_origin, 0
        diagonal, diagonal_origin = totals[column], origins[column]
        if diagonal + 1 < total:
            total, origin, move = diagonal + 1, diagonal_origin, 1
        if totals[column - 1] + 1 < total:
            total, origin, move = totals[column - 1] + 1, origins[column - 1], 2
        totals[column], origins[column], moves[column] = total, origin, move
