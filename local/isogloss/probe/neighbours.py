"""Euclidean nearest neighbours under several rules of who may be a neighbour, all from one pass."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.linalg import eigh

from isogloss.runtime.parallel import parallel_map

MISSING = -1
"""Stands where a query has fewer than k neighbours. It is a valid NumPy index, so it must be checked for."""
_QUERY_BLOCK, _ROW_BLOCK = 256, 2048
# Below this many multiplications, an exact search takes a second or two.
_EXACT_WORK = 1.5e11
_WIDTHS = (128, 256, 512)
_CANDIDATES_PER_NEIGHBOUR = 5
_SAMPLE_ROWS, _TRIAL_QUERIES = 8192, 128
_LEAST_RECALL = 0.97


class Rules(NamedTuple):
    """Under each rule, a row is barred to a query that has the same key."""

    rows: np.ndarray
    """[rules, rows]"""
    queries: np.ndarray
    """[rules, queries]"""


class Neighbours(NamedTuple):
    indices: np.ndarray
    """[rules, queries, k], nearest first."""
    recall: float | None
    """Of the exact neighbours, on a sample of the queries. None if the search was exact."""


def search(vectors: np.ndarray, queries: np.ndarray, rules: Rules, k: int, exact: bool) -> Neighbours:
    """`queries` are rows of `vectors`.

    A large search finds candidates along the leading principal axes, and ranks them by their true distances. It is
    tried against the exact search first, and takes more axes, or all, until it finds nearly the same neighbours.
    """
    centre = vectors.mean(0, dtype=np.float64).astype(np.float32)
    blocks = [slice(start, start + 4 * _ROW_BLOCK) for start in range(0, len(vectors), 4 * _ROW_BLOCK)]
    norms = np.concatenate(list(parallel_map(lambda block: np.square(vectors[block] - centre).sum(1), blocks)))
    # Rounding can misorder near ties, so the exact search also ranks a few spare candidates by their true distances.
    whole = _Space(vectors, centre, norms, k + 5)
    widths = [width for width in _WIDTHS if 2 * width <= vectors.shape[1]]
    if widths and not exact and vectors.size * len(queries) > _EXACT_WORK:
        generator = np.random.default_rng(0)
        trial = generator.permutation(len(queries))[:_TRIAL_QUERIES]
        tried = queries[trial], Rules(rules.rows, rules.queries[:, trial]), k
        truth = _search(vectors, whole, *tried)
        sample = vectors[np.sort(generator.permutation(len(vectors))[:_SAMPLE_ROWS])] - centre
        axes = eigh(sample.T @ sample, subset_by_index=[len(centre) - widths[-1], len(centre) - 1])[1][:, ::-1]
        for basis in (np.ascontiguousarray(axes[:, :width]) for width in widths):
            projected = np.concatenate(list(parallel_map(lambda block, b=basis: (vectors[block] - centre) @ b, blocks)))  # type: ignore[misc]
            space = _Space(projected, np.zeros(basis.shape[1], np.float32), norms, _CANDIDATES_PER_NEIGHBOUR * k)
            recalls = (truth[..., None] == _search(vectors, space, *tried)[..., None, :]).any(-1).mean((1, 2))
            if recalls.min() >= _LEAST_RECALL:
                return Neighbours(_search(vectors, space, queries, rules, k), float(recalls.min()))
    return Neighbours(_search(vectors, whole, queries, rules, k), None)


class _Space(NamedTuple):
    """Where candidates are sought."""

    points: np.ndarray
    centre: np.ndarray
    norms: np.ndarray
    """Squared, of the whole centred vectors, so that only the product between two residuals is neglected."""
    candidates: int


def _search(vectors: np.ndarray, space: _Space, queries: np.ndarray, rules: Rules, k: int) -> np.ndarray:
    row_keys = np.ascontiguousarray(rules.rows.T, np.int32)

    def block(block_rows: slice) -> np.ndarray:
        asked, keys = (
            -2 * (space.points[queries[block_rows]] - space.centre),
            rules.queries[:, block_rows].T.astype(np.int32, "C"),
        )
        best = np.full((*keys.shape, space.candidates), np.inf, np.float32)
        found = np.full(best.shape, MISSING, np.int32)
        for start in range(0, len(vectors), _ROW_BLOCK):
            rows = space.points[start : start + _ROW_BLOCK]
            products = asked @ (rows - space.centre if space.centre.any() else rows).T
            _keep_nearest(products, space.norms[start:], start, row_keys, keys, best, found)
        return _rank(vectors, queries[block_rows], found, k)

    size = min(_QUERY_BLOCK, max(len(queries) // 2, 1))
    blocks = [slice(start, start + size) for start in range(0, len(queries), size)]
    return np.concatenate(list(parallel_map(block, blocks))).transpose(1, 0, 2)


@njit(cache=True, nogil=True)
def _keep_nearest(
    products: np.ndarray,
    norms: np.ndarray,
    start: int,
    row_keys: np.ndarray,
    keys: np.ndarray,
    best: np.ndarray,
    found: np.ndarray,
) -> None:
    """Merge a block of rows into each query's sorted candidates under each rule."""
    for query in range(len(products)):
        distances, limit = products[query], best[query, :, -1].max()
        for column in range(len(distances)):
            distance = distances[column] + norms[column]
            if distance >= limit:
                continue
            limit = -np.inf
            for rule in range(keys.shape[1]):
                place = best.shape[2] - 1
                if distance < best[query, rule, place] and row_keys[start + column, rule] != keys[query, rule]:
                    while place and best[query, rule, place - 1] > distance:
                        best[query, rule, place] = best[query, rule, place - 1]
                        found[query, rule, place] = found[query, rule, place - 1]
                        place -= 1
                    best[query, rule, place], found[query, rule, place] = distance, start + column
                limit = max(limit, best[query, rule, -1])


@njit(cache=True, nogil=True)
def _rank(vectors: np.ndarray, queries: np.ndarray, candidates: np.ndarray, k: int) -> np.ndarray:
    """Rules share many candidates, and each distance is taken once. Of two at one distance, the earlier row wins."""
    nearest = np.empty((len(queries), candidates.shape[1], k), np.int32)
    for query in range(len(queries)):
        rows = np.unique(candidates[query])
        distances = np.array(
            [np.inf if row == MISSING else _distance(vectors[row], vectors[queries[query]]) for row in rows]
        )
        for rule in range(candidates.shape[1]):
            ordered = np.sort(candidates[query, rule])
            nearest[query, rule] = ordered[np.argsort(distances[np.searchsorted(rows, ordered)], kind="mergesort")[:k]]
    return nearest


@njit(cache=True, nogil=True, fastmath=True)
def _distance(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for index in range(len(first)):
        total += np.float64(first[index] - second[index]) ** 2
    return total
