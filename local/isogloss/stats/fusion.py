"""Linear calibration and fusion of several systems' scores, guarded against a small or unlike development set."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from isogloss.stats.classification import balancing_weights
from isogloss.stats.detection import credit

# For scores of unit spread. A weight of 0 would erase the decisions of a system that the held-out speakers doubt.
_LEAST_WEIGHT = 0.01


class Fusion(NamedTuple):
    weights: dict[str, float]
    offsets: list[float]

    def __call__(self, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        """Log posteriors."""
        weighted = (weight * scores[name] for name, weight in self.weights.items())
        return log_softmax(sum(weighted, np.array(self.offsets)), axis=-1)


class _Fit(NamedTuple):
    fusion: Fusion
    losses: np.ndarray
    """Of each item. They sum to the negative log-likelihood of as many items as there are speakers."""
    right: np.ndarray


def fit_fusion(
    scores: Mapping[str, np.ndarray], truth: np.ndarray, speakers: int, in_domain: np.ndarray | None = None
) -> Fusion:
    """Logistic regression with a positive weight for each system. One system is a calibration, and keeps its decisions.

    The classes get no offsets, which carry over neither to another channel nor from a few speakers.

    Systems join the best one for as long as Schwarz's criterion falls, counted in speakers. Each must also help on the
    items that are `in_domain`, by default all: those like the ones to be scored. Without any, none joins.
    """
    rows = np.ones(len(truth), bool) if in_domain is None else in_domain
    best = min((_fit(scores, [name], truth, speakers) for name in scores), key=lambda one: one.losses.sum())
    while rows.any():
        chosen = list(best.fusion.weights)
        trials = (_fit(scores, [*chosen, name], truth, speakers) for name in scores if name not in chosen)
        better = [
            one
            for one in trials
            if one.losses.sum() < best.losses.sum() - math.log(speakers) / 2
            and one.losses[rows].sum() < best.losses[rows].sum()
            and one.right[rows].sum() >= best.right[rows].sum()
        ]
        if not better:
            break
        best = min(better, key=lambda one: one.losses.sum())
    return best.fusion


def _fit(scores: Mapping[str, np.ndarray], names: Sequence[str], truth: np.ndarray, speakers: int) -> _Fit:
    """Labels are softened as in `LogLoss`. Classes weigh the same."""
    stacked = np.stack([scores[name] - scores[name].mean(1, keepdims=True) for name in names])
    spreads = np.where((spreads := stacked.std((1, 2))) > 0, spreads, 1)
    stacked /= spreads[:, None, None]
    classes, doubt, evidence = stacked.shape[2], 1 / (speakers + 2), speakers * balancing_weights(truth)[:, None]
    targets = ((1 - doubt) * np.eye(classes)[truth] + doubt / classes) * evidence

    def log_posteriors(weights: np.ndarray) -> np.ndarray:
        return log_softmax(np.tensordot(weights, stacked, 1), axis=1)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        found = log_posteriors(weights)
        return -(targets * found).sum(), np.tensordot(stacked, np.exp(found) * evidence - targets, 2)

    start = np.full(len(names), _LEAST_WEIGHT)
    weights = minimize(loss, start, jac=True, bounds=[(_LEAST_WEIGHT, None)] * len(names)).x
    fusion = Fusion(dict(zip(names, (weights / spreads).tolist(), strict=True)), [0.0] * classes)
    return _Fit(fusion, -(targets * (found := log_posteriors(weights))).sum(1), credit(found, truth))
