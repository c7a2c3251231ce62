"""Linear calibration and fusion of several systems' scores, guarded against a small development set."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax


class Fusion(NamedTuple):
    weights: dict[str, float]
    offsets: list[float]

    def __call__(self, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        """Log posteriors, with all classes equally likely beforehand."""
        weighted = (weight * scores[name] for name, weight in self.weights.items())
        return log_softmax(sum(weighted, np.array(self.offsets)), axis=-1)


def fit_fusion(scores: Mapping[str, np.ndarray], truth: np.ndarray, speakers: int) -> Fusion:
    """Logistic regression with a weight for each system and an offset for each class. One system is a calibration.

    The evidence counts speakers, not utterances. Systems join one at a time, for as long as Schwarz's criterion falls.
    """
    chosen: list[str] = []
    best: tuple[float, Fusion] | None = None
    while len(chosen) < len(scores):
        trials = [_fit(scores, [*chosen, name], truth, speakers) for name in scores if name not in chosen]
        trial = min(trials, key=lambda one: one[0])
        if best and trial[0] > best[0] - math.log(speakers) / 2:
            break
        best, chosen = trial, list(trial[1].weights)
    assert best
    return best[1]


def _fit(
    scores: Mapping[str, np.ndarray], names: Sequence[str], truth: np.ndarray, speakers: int
) -> tuple[float, Fusion]:
    """Offsets have a standard normal prior, and labels are softened as in `LogLoss`. Classes weigh the same."""
    stacked = np.stack([scores[name] - scores[name].mean(1, keepdims=True) for name in names])
    spreads = stacked.std((1, 2)) + 1e-12
    stacked /= spreads[:, None, None]
    classes, counts, doubt = stacked.shape[2], np.bincount(truth), 1 / (speakers + 2)
    evidence = (speakers / np.count_nonzero(counts) / counts[truth])[:, None]
    targets = ((1 - doubt) * np.eye(classes)[truth] + doubt / classes) * evidence

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, offsets = np.split(parameters, [len(names)])
        posteriors = log_softmax(np.tensordot(weights, stacked, 1) + offsets, axis=1)
        errors = np.exp(posteriors) * evidence - targets
        gradient = np.append(np.tensordot(stacked, errors, 2), errors.sum(0) + offsets)
        return offsets @ offsets / 2 - (targets * posteriors).sum(), gradient

    bounds = [(0, None)] * len(names) + [(None, None)] * classes
    found = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds)
    weights = dict(zip(names, (found.x[: len(names)] / spreads).tolist(), strict=True))
    return found.fun, Fusion(weights, found.x[len(names) :].tolist())
