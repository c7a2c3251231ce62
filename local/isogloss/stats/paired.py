"""Whether two systems differ on the same speakers."""

import numpy as np
from scipy import stats

_DRAWS, _DRAWS_AT_ONCE = 10_000, 500


def sign_flip_test(differences: np.ndarray) -> float:
    """Two-sided p for a sum of per-speaker differences. With one utterance a speaker it is McNemar's exact test."""
    differences = differences[np.abs(differences) > 1e-9]
    if not len(differences):
        return 1.0
    if np.ptp(np.abs(differences)) < 1e-9:
        return float(stats.binomtest(int((differences > 0).sum()), len(differences)).pvalue)
    generator, observed = np.random.default_rng(0), abs(differences.sum()) - 1e-9
    flips = (generator.choice([-1, 1], (_DRAWS_AT_ONCE, len(differences))) for _ in range(_DRAWS // _DRAWS_AT_ONCE))
    return (1 + sum(int((np.abs(signs @ differences) >= observed).sum()) for signs in flips)) / (1 + _DRAWS)
