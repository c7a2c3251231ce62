"""Figures of a system that gives every utterance a score for every class."""

import numpy as np
from scipy.special import logsumexp, ndtri

FIGURES = ("accuracy", "eer", "min_cavg", "actual_cavg")
_DET_POINTS = 200


def credit(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """1 for each right decision. A tie for first place earns its share, so that the columns' order cannot matter."""
    best = scores == scores.max(1, keepdims=True)
    return best[np.arange(len(truth)), truth] / best.sum(1)


class Trials:
    """Each utterance against each class. Sorted once, they are cheap to weigh anew."""

    def __init__(self, scores: np.ndarray, truth: np.ndarray) -> None:
        self._truth, self._classes = truth, scores.shape[1]
        is_target = np.arange(self._classes) == truth[:, None]
        self._right = credit(scores, truth)
        others = [logsumexp(np.delete(scores, true, axis=1), axis=1) for true in range(self._classes)]
        accepted = scores - np.transpose(others) + np.log(self._classes - 1) > 0
        self._missed, self._false_alarms = ~accepted[is_target], (accepted & ~is_target).sum(1)
        order = np.argsort(scores, axis=None, kind="stable")
        self._utterance = order // self._classes
        self._is_target = is_target.ravel()[order]
        self._thresholds = np.flatnonzero(np.append(np.diff(scores.ravel()[order]) > 0, True))

    def figures(self, weights: np.ndarray) -> list[float]:
        """As shares, in the order of FIGURES. `weights` says how many times each utterance counts."""
        sizes = np.bincount(self._truth, weights, self._classes)
        # For Cavg, every true class counts the same.
        balanced = weights / np.maximum(sizes, 1e-12)[self._truth] / np.count_nonzero(sizes)
        misses, alarms = self._error_rates(weights[self._utterance])
        costs = np.mean(self._error_rates(balanced[self._utterance]), axis=0)
        actual = balanced @ (self._missed + self._false_alarms / (self._classes - 1)) / 2
        return [weights @ self._right / weights.sum(), np.interp(0, misses - alarms, misses), costs.min(), actual]

    def det(self) -> tuple[np.ndarray, np.ndarray]:
        """Misses and false alarms at thresholds that are evenly spread along a DET plot."""
        misses, alarms = self._error_rates(np.ones(len(self._utterance)))
        along = ndtri(misses.clip(1e-6, 1 - 1e-6)) - ndtri(alarms.clip(1e-6, 1 - 1e-6))
        kept = np.unique(np.searchsorted(along, np.linspace(along[0], along[-1], _DET_POINTS)))
        return misses[kept], alarms[kept]

    def _error_rates(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Misses and false alarms at each threshold, from one that accepts all to one that accepts none."""
        targets, others = (
            np.append(0, (weights * side).cumsum()[self._thresholds]) for side in (self._is_target, ~self._is_target)
        )
        return targets / targets[-1], 1 - others / others[-1]
