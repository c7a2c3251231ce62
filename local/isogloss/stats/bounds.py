"""Intervals of rates, which hold with as few as two speakers.

A few speakers who agree prove little, as the next may be unlike them all. So each end is a quantile of the Bayesian
bootstrap with one unheard speaker added on that side (Gaffke's bound). A beta distribution of the same mean and
variance stands in for the draws. For speakers of one item each, that is Clopper and Pearson's interval.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc, betaincinv, ndtri, stdtrit

from isogloss.stats.intervals import Estimate, estimate

CONFIDENCE = 0.95
TAIL = (1 - CONFIDENCE) / 2
# Where speakers train a system as well as test it, the tests show as little as half of a figure's variance.
BOTH_ROLES = 2
_TINY = 1e-12


class Rate(NamedTuple):
    """A mean over speakers, from 0 to 1. The fields are numbers, or arrays over several rates."""

    value: Any
    variance: Any
    """Of the value, from one sample of speakers to the next."""
    speakers: Any
    """Kish's effective number. With one speaker there is no interval."""
    reach: Any = 1.0
    """How far the unheard speaker lies, as a share of the way to 0 or to 1."""

    def widened(self, times: float) -> Rate:
        return self._replace(variance=times * self.variance)

    def tempered(self) -> Rate:
        """The unheard speaker comes nearer, as the others show that the rate is not a matter of all or nothing."""
        between = self.speakers * (self.speakers - 1) * self.variance
        correlation = (between + 1) / (self.speakers * self.value * (1 - self.value) + 1)
        return self._replace(reach=np.sqrt(np.minimum(correlation, 1)))

    def in_tokens(self, tokens: Any) -> Rate:
        """For a rate that is never all or nothing by speaker: as so many independent tokens (Korn and Graubard)."""
        spread = self.value * (1 - self.value)
        count = np.minimum(tokens, (spread + _TINY) / (self.variance + _TINY**2)) / student_factor(self.speakers) ** 2
        count = np.maximum(count, 1.01)
        return Rate(self.value, spread / (count - 1), np.where(self.speakers > 1 + _TINY, count, 1))

    def low(self) -> Any:
        """NaN where there is none."""
        found = np.minimum(betaincinv(*self._pessimistic(), TAIL), self.value)
        return np.where(self.speakers > 1 + _TINY, found, np.nan)

    def high(self) -> Any:
        return np.maximum(1 - self._complement().low(), self.value)

    def p_value(self, null: float) -> float:
        """Two-sided. It is under 1 - CONFIDENCE where the interval leaves `null` out."""
        tails = betainc(*self._pessimistic(), null), betainc(*self._complement()._pessimistic(), 1 - null)
        return min(1.0, 2 * float(min(tails)))

    def estimate(self) -> Estimate:
        return estimate(self.value, self.low(), self.high())

    def _complement(self) -> Rate:
        return self._replace(value=1 - self.value)

    def _pessimistic(self) -> tuple[Any, Any]:
        """The beta distribution's parameters, with the unheard speaker below the others."""
        count, value = np.maximum(self.speakers, 1), np.clip(self.value, _TINY, 1)
        heard = np.minimum(self.variance * (count - 1) / (count + 1), value * (1 - value) / 2)
        shift = self.reach * value / (count + 1)
        mean, variance = value - shift, (heard + shift**2) * count / (count + 2)
        size = mean * (1 - mean) / variance - 1
        return mean * size, (1 - mean) * size


def speaker_rate(parts: np.ndarray, wholes: np.ndarray) -> Rate:
    """The sum of the parts over the sum of the wholes. Both are [..., speakers], and a whole may be 0."""
    total = np.maximum(wholes.sum(-1, keepdims=True), _TINY)
    value, shares = parts.sum(-1, keepdims=True) / total, wholes / total
    # A large speaker pulls the mean their way, which hides part of their deviation from it.
    variance = (((parts - value * wholes) / total) ** 2 / np.maximum(1 - shares, _TINY)).sum(-1)
    return Rate(value[..., 0].clip(0, 1), variance, effective_count(wholes))


def effective_count(sizes: np.ndarray) -> Any:
    """Kish's, along the last axis: so many speakers of one size would tell as much."""
    return sizes.sum(-1) ** 2 / np.maximum((sizes**2).sum(-1), _TINY)


def student_factor(speakers: Any) -> Any:
    """How much wider an interval must be, because so few speakers give its variance."""
    return stdtrit(np.maximum(speakers - 1, 1), TAIL) / ndtri(TAIL)


def difference_bounds(first: Rate, second: Rate, correlation: Any = 0) -> tuple[Any, Any]:
    """The low and the high end of the first less the second, from their own intervals (Newcombe's method)."""

    def margin(one: Any, other: Any) -> Any:
        return np.sqrt(one**2 + other**2 - 2 * correlation * one * other)

    difference = first.value - second.value
    below = margin(first.value - first.low(), second.high() - second.value)
    above = margin(first.high() - first.value, second.value - second.low())
    return np.maximum(difference - below, -1), np.minimum(difference + above, 1)
