"""The probe's hit and false alarm rates, and the interval of their difference."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from isogloss.stats.bootstrap import SpeakerBootstrap
from isogloss.stats.bounds import BOTH_ROLES, Rate, difference_bounds, effective_count
from isogloss.stats.intervals import Estimate, estimate
from isogloss.stats.metrics import ratio


class ResampledRates(NamedTuple):
    """How often each of several features is predicted, among some of the chunks."""

    value: np.ndarray
    deviations: np.ndarray
    """[replicates, features]"""
    shares: np.ndarray
    """[features, units]: each unit's part in the rate."""
    chunks: np.ndarray

    @classmethod
    def of(cls, said: np.ndarray, among: np.ndarray, unit: np.ndarray, bootstrap: SpeakerBootstrap) -> ResampledRates:
        """`said` and `among` are [chunks, features]."""
        owners = csr_array((np.ones(len(unit), np.float32), (unit, np.arange(len(unit)))))
        parts, wholes = ((owners @ values.astype(np.float32)).astype(float) for values in (said * among, among))
        chunks = np.maximum(wholes.sum(0), 1)
        value = (parts.sum(0) / chunks).clip(0, 1)
        deviations = bootstrap.totals((parts - value * wholes) / chunks)[1:]
        return cls(value, deviations, (wholes / chunks).T, chunks)

    def mean(self) -> ResampledRates:
        """Over the features, as one feature."""
        value, shares = (part.mean(0, keepdims=True) for part in (self.value, self.shares))
        chunks = len(self.chunks) / (1 / self.chunks).mean(keepdims=True)
        return ResampledRates(value, self.deviations.mean(1, keepdims=True), shares, chunks)

    def rate(self, whole_units: bool) -> Rate:
        """A speaker is a neighbour as well as a query."""
        found = Rate(self.value, BOTH_ROLES * self.deviations.var(0), effective_count(self.shares))
        return found if whole_units else found.in_tokens(self.chunks / BOTH_ROLES)


def scores(hits: ResampledRates, alarms: ResampledRates, whole_units: bool) -> list[Estimate]:
    """Hits less false alarms. `whole_units` says that all of a unit's chunks have the feature, or none has."""
    spreads = hits.deviations.std(0) * alarms.deviations.std(0)
    correlation = ratio((hits.deviations * alarms.deviations).mean(0), spreads).clip(-1, 1)
    # A positive one would narrow the interval, but few speakers show one by luck.
    ends = difference_bounds(hits.rate(whole_units), alarms.rate(whole_units), np.minimum(correlation, 0))
    return list(map(estimate, hits.value - alarms.value, *ends, strict=True))
