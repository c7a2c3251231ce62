"""Turning scores into probabilities that mean what they say, with all classes equally likely beforehand."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

_NEWTON_STEPS = 50
_CONVERGED = 1e-7
_LENGTH_EXPONENTS = (0.0, 1.0)


class Calibration(NamedTuple):
    """Calibrated scores are scale * scores + offsets."""

    loss: float
    scale: float
    offsets: np.ndarray


class LengthScale(NamedTuple):
    """Scores averaged over `seconds` of speech are multiplied by factor * seconds ** exponent."""

    factor: float
    exponent: float
    longest: float
    """Confidence is not extrapolated beyond the longest item that it was fitted on."""

    def __call__(self, seconds: np.ndarray) -> np.ndarray:
        return self.factor * np.minimum(seconds, self.longest) ** self.exponent


class LogLoss:
    """Cross-entropy with each class weighted equally. Every class must occur.

    Labels are softened by 1 / (speakers + 2), after Platt: a few speakers, all right, do not prove certainty.
    """

    def __init__(self, truth: np.ndarray, speakers: int) -> None:
        counts, doubt = np.bincount(truth), 1 / (speakers + 2)
        self._weights = (1 / (counts[truth] * len(counts))).astype(np.float32)
        softened = (1 - doubt) * np.eye(len(counts))[:, truth] + doubt / len(counts)
        self._targets = (softened * self._weights).astype(np.float32)

    def fit(self, scores: np.ndarray, with_offsets: bool = True) -> Calibration:
        """Newton's method on a convex loss. Scores that are no better than chance get a scale of 0.

        The offsets matter: the mean of a class with few speakers is noisy, which lowers its scores for new ones.
        """
        scores = np.ascontiguousarray(scores.T, np.float32)
        spread = float((scores := scores - scores.mean(0)).std()) or 1
        scores /= spread
        parameters = np.zeros(len(scores) + 1)
        free = slice(None, -1 if with_offsets else 1)
        at_chance, probabilities = self._evaluate(scores, parameters)
        loss = at_chance
        for _ in range(_NEWTON_STEPS):
            gradient, hessian = self._derivatives(scores, probabilities)
            step = np.zeros_like(parameters)
            step[free] = np.linalg.solve((hessian + 1e-9 * np.eye(len(hessian)))[free, free], gradient[free])
            while step @ gradient > _CONVERGED and (trial := self._evaluate(scores, parameters - step))[0] >= loss:
                step /= 2
            if step @ gradient <= _CONVERGED:
                break
            parameters, (loss, probabilities) = parameters - step, trial
        if parameters[0] <= 0:
            return Calibration(at_chance, 0.0, np.zeros(len(scores), np.float32))
        return Calibration(loss, float(parameters[0] / spread), parameters[1:].astype(np.float32))

    def fit_length_scale(self, scores: np.ndarray, seconds: np.ndarray) -> LengthScale:
        def fit(exponent: float) -> Calibration:
            return self.fit(scores * seconds[:, None] ** exponent, with_offsets=False)

        best = minimize_scalar(lambda exponent: fit(exponent).loss, bounds=_LENGTH_EXPONENTS, options={"xatol": 0.01})
        return LengthScale(fit(best.x).scale, float(best.x), float(seconds.max()))

    def _evaluate(self, scores: np.ndarray, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss and the probabilities. Scores are [classes, items]; parameters are the scale, then the offsets."""
        logits = np.float32(parameters[0]) * scores + parameters[1:, None].astype(np.float32)
        logits -= logits.max(0)
        totals = (odds := np.exp(logits)).sum(0)
        return float((self._weights * np.log(totals) - (self._targets * logits).sum(0)).sum(dtype=float)), odds / totals

    def _derivatives(self, scores: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weighted = probabilities * self._weights
        errors, deviations = weighted - self._targets, scores - (probabilities * scores).sum(0)
        hessian = np.empty((len(scores) + 1,) * 2)
        hessian[0, 0] = (weighted * deviations**2).sum()
        hessian[0, 1:] = hessian[1:, 0] = (weighted * deviations).sum(1)
        hessian[1:, 1:] = np.diag(weighted.sum(1)) - weighted @ probabilities.T
        return np.array([(errors * scores).sum(), *errors.sum(1)], float), hessian
