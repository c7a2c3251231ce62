"""Whether two systems differ on the same speakers."""

import numpy as np
from scipy.special import bdtr

from isogloss.stats.classification import mean_rate
from isogloss.stats.intervals import Comparison, scaled

_DRAWS, _DRAWS_AT_ONCE = 10_000, 500


def compare_accuracy(speakers: np.ndarray, first: np.ndarray, second: np.ndarray) -> Comparison:
    """The first system's accuracy less the second's, as a share. The arrays run over items.

    `first` and `second` are 1 where the system is right.
    Swapping the systems is an exact test only if they are interchangeable. It is too bold where one fails rarely but
    wholly, so p is no lower than the interval allows.
    """
    gains = first.astype(float) - second
    reach = max(mean_rate(speakers, right).tempered().reach for right in (first, second))
    rate = mean_rate(speakers, (1 + gains) / 2)._replace(reach=reach)
    p = sign_flip_test(np.bincount(speakers, gains))
    is_exact = np.bincount(speakers).max() == 1
    return {**scaled(rate.estimate(), 2, -1), "p": p if is_exact else max(p, rate.p_value(0.5))}


def sign_flip_test(differences: np.ndarray) -> float:
    """Two-sided p for a sum of per-speaker differences. With one utterance a speaker it is McNemar's exact test."""
    differences = differences[np.abs(differences) > 1e-9]
    if not len(differences):
        return 1.0
    if np.ptp(np.abs(differences)) < 1e-9:
        fewer = min(np.count_nonzero(differences > 0), np.count_nonzero(differences < 0))
        return min(1.0, 2 * float(bdtr(fewer, len(differences), 0.5)))
    generator, observed = np.random.default_rng(0), abs(differences.sum()) - 1e-9
    sizes, counts = np.unique(np.abs(differences), return_counts=True)
    # Of the speakers with a difference of one size, it matters only how many are swapped.
    swapped = (generator.binomial(counts, 0.5, (_DRAWS_AT_ONCE, len(sizes))) for _ in range(_DRAWS // _DRAWS_AT_ONCE))
    return (1 + sum(int((np.abs((counts - 2 * some) @ sizes) >= observed).sum()) for some in swapped)) / (1 + _DRAWS)
