"""How often speakers do something to their tokens, with the speaker as the unit."""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc, stdtr, stdtrit

from isogloss.stats.bounds import TAIL, difference_bounds, speaker_rate, student_factor
from isogloss.stats.intervals import Estimate, estimate, scaled


class RateComparison(NamedTuple):
    """Each field runs over the things compared."""

    rate: np.ndarray
    reference_rate: np.ndarray
    low: np.ndarray
    """The interval of the difference."""
    high: np.ndarray
    p_value: np.ndarray
    """One-sided, for a higher rate than the reference's."""
    margin: np.ndarray
    """Welch's, which is narrower than the interval, as it trusts that the speakers heard are typical."""


class _Group(NamedTuple):
    rate: np.ndarray
    variance: np.ndarray
    """Of the rate."""
    size: float
    """Kish's effective number of speakers."""


def error_rate(errors: np.ndarray, tokens: np.ndarray) -> Estimate:
    """From each speaker's counts. Insertions can take it past 1."""
    if not (heard := tokens > 0).any():
        return estimate(0, np.nan, np.nan)
    ceiling = max(float(_ceiling(errors[heard], tokens[heard], int(heard.sum()))), errors.sum() / tokens.sum())
    return scaled(speaker_rate(errors / ceiling, tokens).estimate(), ceiling)


def compare_rates(hits: np.ndarray, chances: np.ndarray, is_reference: np.ndarray) -> RateComparison:
    """`hits` is [things, speakers]. Every speaker has had a chance, and each group has two speakers or more.

    Rates are skewed, which makes Welch's test too bold if the reference is the small group, and Student's if it is
    the large one. Neither knows that a few tokens can agree by luck, as an exact test of tokens does. The p-value is
    the largest of the three.
    """
    # A speaker's weight grows with their tokens, but never past twice that of the median speaker.
    weights = chances / (chances + np.median(chances))
    sides = ~is_reference, is_reference
    variety, reference = (_group(hits[:, side], chances[side], weights[side]) for side in sides)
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
    ceiling = np.minimum(_ceiling(hits, chances, min(map(np.sum, sides))), 1)
    parts = hits / chances * weights / ceiling[:, None]
    low, high = difference_bounds(*(speaker_rate(parts[:, side], weights[side]) for side in sides))
    margin = -stdtrit(welch_freedom, TAIL) * np.sqrt(variance)
    return RateComparison(variety.rate, reference.rate, low * ceiling, high * ceiling, np.max(p_values, axis=0), margin)


def _ceiling(hits: np.ndarray, chances: np.ndarray, speakers: int) -> np.ndarray:
    """An unheard speaker's rate is taken to be at most twice the highest heard, or more if few were heard."""
    twice = 2 * ((hits + 1) / chances).max(-1)
    return np.maximum(twice, np.minimum(twice * student_factor(speakers), 1))


def _group(hits: np.ndarray, chances: np.ndarray, weights: np.ndarray) -> _Group:
    rates, shares = hits / chances, weights / weights.sum()
    rate, size = rates @ shares, 1 / (shares @ shares)
    between_speakers = (rates - rate[:, None]) ** 2 @ shares**2 * size / (size - 1)
    # Speakers who all agree do not make the rate certain: it varies at least as much as its tokens do.
    smoothed = (hits.sum(1) + 0.5) / (chances.sum() + 1)
    return _Group(rate, np.maximum(between_speakers, smoothed * (1 - smoothed) / chances.sum()), size)
