"""Comparing how often two groups of speakers do something, with the speaker as the unit."""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc, stdtr, stdtrit

from isogloss.stats.bootstrap import CONFIDENCE


class Comparison(NamedTuple):
    """Each field runs over the things compared."""

    rate: np.ndarray
    reference_rate: np.ndarray
    low: np.ndarray
    """The interval of the difference."""
    high: np.ndarray
    p_value: np.ndarray
    """One-sided, for a higher rate than the reference's."""


class _Group(NamedTuple):
    rate: np.ndarray
    variance: np.ndarray
    """Of the rate."""
    size: float
    """Kish's effective number of speakers."""


def compare_rates(hits: np.ndarray, chances: np.ndarray, is_reference: np.ndarray) -> Comparison:
    """`hits` is [things, speakers]. Every speaker has had a chance, and each group has two speakers or more.

    Rates are skewed, which makes Welch's test too bold if the reference is the small group, and Student's if it is
    the large one. Neither knows that a few tokens can agree by luck, as an exact test of tokens does. The p-value is
    the largest of the three.
    """
    # A speaker's weight grows with their tokens, but never past twice that of the median speaker.
    weights = chances / (chances + np.median(chances))
    variety, reference = (_group(hits[:, side], chances[side], weights[side]) for side in (~is_reference, is_reference))
    difference, variance = variety.rate - reference.rate, variety.variance + reference.variance
    welch_freedom = variance**2 / sum(one.variance**2 / (one.size - 1) for one in (variety, reference))
    freedom = variety.size + reference.size - 2
    spread = sum(one.variance * one.size * (one.size - 1) for one in (variety, reference)) / freedom
    share = chances[~is_reference].sum() / chances.sum()
    p_values = (
        stdtr(welch_freedom, -difference / np.sqrt(variance)),
        stdtr(freedom, -difference / np.sqrt(spread * (1 / variety.size + 1 / reference.size))),
        # The binomial tail of the group's part in all hits.
        betainc(hits[:, ~is_reference].sum(1), hits[:, is_reference].sum(1) + 1, share),
    )
    margin = stdtrit(welch_freedom, (1 + CONFIDENCE) / 2) * np.sqrt(variance)
    low, high = np.clip([difference - margin, difference + margin], -1, 1)
    return Comparison(variety.rate, reference.rate, low, high, np.max(p_values, axis=0))


def _group(hits: np.ndarray, chances: np.ndarray, weights: np.ndarray) -> _Group:
    rates, shares = hits / chances, weights / weights.sum()
    rate, size = rates @ shares, 1 / (shares @ shares)
    between_speakers = (rates - rate[:, None]) ** 2 @ shares**2 * size / (size - 1)
    # Speakers who all agree do not make the rate certain: it varies at least as much as its tokens do.
    smoothed = (hits.sum(1) + 0.5) / (chances.sum() + 1)
    return _Group(rate, np.maximum(between_speakers, smoothed * (1 - smoothed) / chances.sum()), size)
