"""Figures of a system that gives every utterance a score for every class."""

import numpy as np
from scipy.special import ndtri

from isogloss.stats.bounds import Rate, effective_count
from isogloss.stats.classification import balancing_weights, mean_rate
from isogloss.stats.intervals import Estimate, estimate

_DET_POINTS = 200
# More speakers than this are resampled in so many groups, which vary as much in sum.
_MOST_RESAMPLED = 2000
# As a share of the scores' spread: what rounding in a file may leave of sums that were equal.
_ROUNDING = 1e-3


def credit(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """1 for each right decision. A tie for first place earns its share, so that the columns' order cannot matter."""
    best = scores == scores.max(1, keepdims=True)
    return best[np.arange(len(truth)), truth] / best.sum(1)


def likelihood_ratios(scores: np.ndarray) -> np.ndarray:
    """From log-likelihoods, the log ratio of each class to the mean of the others. An utterance's offset cancels."""
    rows, best = np.arange(len(scores)), scores.argmax(1)
    rivals = scores - scores.max(1, keepdims=True)
    odds = np.exp(rivals)
    ratios = rivals - np.log(np.maximum(odds.sum(1, keepdims=True) - odds, 1) / (scores.shape[1] - 1))
    # Taking the best class from the sum would leave only rounding, so its rivals are summed anew.
    rivals[rows, best] = -np.inf
    second = rivals.max(1)
    ratios[rows, best] = -second - np.log(np.exp(rivals - second[:, None]).sum(1) / (scores.shape[1] - 1))
    return ratios


def has_fixed_sum(scores: np.ndarray) -> bool:
    """Such scores hold no utterance's offset: probabilities, or the margins of a multi-class SVM."""
    return bool(scores.mean(1).std() <= _ROUNDING * scores.std(1).mean())


class Trials:
    """Each utterance against each class."""

    def __init__(self, scores: np.ndarray, truth: np.ndarray, as_given: bool = True) -> None:
        """Unless `as_given`, thresholds apply to the likelihood ratios."""
        self._truth, self._classes = truth, scores.shape[1]
        is_target, ratios = np.arange(self._classes) == truth[:, None], likelihood_ratios(scores)
        self._right, accepted = credit(scores, truth), ratios > 0
        self._costs = (~accepted[is_target] + (accepted & ~is_target).sum(1) / (self._classes - 1)) / 2
        # Rounding must not break a tie between utterances whose scores differ only by their offset.
        values = (scores if as_given else ratios.astype(np.float32)).ravel()
        order = np.argsort(values)
        self._utterance, self._is_target = order // self._classes, is_target.ravel()[order]
        self._rejected = np.append(0, 1 + np.flatnonzero(np.append(np.diff(values[order]) > 0, True)))
        """How many trials lie below each threshold."""

    def estimates(self, speakers: np.ndarray, replicates: int, seed: int) -> dict[str, Estimate]:
        """As shares. Speakers count from 0. For Cavg, every true class counts the same."""
        plain, balanced = np.ones(len(speakers)), balancing_weights(self._truth)
        pooled, costs = self._error_rates(plain), np.mean(self._error_rates(balanced), axis=0)
        crossing = np.searchsorted(pooled[0] - pooled[1], 0)
        kept = np.union1d(_spread_along_det(*pooled), [0, crossing - 1, crossing, costs.argmin(), len(costs) - 1])
        groups = speakers % _MOST_RESAMPLED
        draws = np.random.default_rng(seed).exponential(size=(replicates, groups.max() + 1))

        def rate(value: float, replicated: np.ndarray, weights: np.ndarray) -> Rate:
            count = effective_count(np.bincount(speakers, weights))
            return Rate(value, replicated.var() * (count + 1) / max(count - 1, 1e-9), count)

        eer = rate(float(_equal_error(*pooled)), _equal_error(*self._resampled(plain, groups, draws, kept)), plain)
        replicated = np.mean(self._resampled(balanced, groups, draws, kept), axis=0)
        lowest = rate(costs.min(), replicated[:, costs[kept].argmin()], balanced)
        # The best threshold of a sample flatters it, by about as much again as that of a replicate does.
        optimism = max(lowest.value - replicated.min(1).mean(), 0)
        high = np.minimum(lowest._replace(value=lowest.value + optimism).high(), 0.5)
        return {
            "accuracy": mean_rate(speakers, self._right).estimate(),
            "eer": eer.estimate(),
            "min_cavg": estimate(lowest.value, lowest.low(), high),
            "actual_cavg": mean_rate(speakers, self._costs, balanced).estimate(),
        }

    def det(self) -> tuple[np.ndarray, np.ndarray]:
        """Misses and false alarms at thresholds that are evenly spread along a DET plot."""
        misses, alarms = self._error_rates(np.ones(len(self._truth)))
        kept = _spread_along_det(misses, alarms)
        return misses[kept], alarms[kept]

    def _error_rates(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Misses and false alarms at each threshold, from one that accepts all to one that accepts none."""
        weights = weights[self._utterance]
        targets, others = (
            np.append(0, (weights * side).cumsum())[self._rejected] for side in (self._is_target, ~self._is_target)
        )
        return targets / targets[-1], 1 - others / others[-1]

    def _resampled(
        self, weights: np.ndarray, groups: np.ndarray, draws: np.ndarray, kept: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The same, as [replicates, kept thresholds]. `draws` weighs each group of utterances in each replicate."""
        band = np.repeat(np.arange(1, len(kept)), np.diff(self._rejected[kept]))
        cells = (self._is_target * draws.shape[1] + groups[self._utterance]) * len(kept) + band
        counts = np.bincount(cells, weights[self._utterance], 2 * draws.shape[1] * len(kept))
        others, targets = draws @ counts.reshape(2, -1, len(kept)).cumsum(2)
        return targets / targets[:, -1:], 1 - others / others[:, -1:]


def _equal_error(misses: np.ndarray, alarms: np.ndarray) -> np.ndarray:
    """Interpolated along the last axis."""
    after = (misses >= alarms).argmax(-1)[..., None]
    first, second, gap, excess = (
        np.take_along_axis(values, place, -1)[..., 0]
        for values in (misses, misses - alarms)
        for place in (after - 1, after)
    )
    return first + (second - first) * gap / (gap - excess)


def _spread_along_det(misses: np.ndarray, alarms: np.ndarray) -> np.ndarray:
    along = ndtri(misses.clip(1e-6, 1 - 1e-6)) - ndtri(alarms.clip(1e-6, 1 - 1e-6))
    return np.unique(np.searchsorted(along, np.linspace(along[0], along[-1], _DET_POINTS)))
