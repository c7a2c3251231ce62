"""Turning scores into probabilities that mean what they say, with all classes equally likely beforehand."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

_NEWTON_STEPS = 40
_LENGTH_EXPONENTS = (0.0, 1.0)


class LengthScale(NamedTuple):
    """Scores averaged over `seconds` of speech are multiplied by factor * seconds ** exponent."""

    factor: float
    exponent: float
    longest: float
    """Confidence is not extrapolated beyond the longest item that it was fitted on."""

    def __call__(self, seconds: np.ndarray) -> np.ndarray:
        return self.factor * np.minimum(seconds, self.longest) ** self.exponent


class LogLoss:
    """Cross-entropy with each class weighted equally.

    Labels are softened by 1 / (speakers + 2), after Platt: a few speakers, all right, do not prove certainty.
    """

    def __init__(self, truth: np.ndarray, speakers: int) -> None:
        counts = np.bincount(truth)
        self._truth, self._doubt = truth, 1 / (speakers + 2)
        self._weights = 1 / (counts[truth] * np.count_nonzero(counts))

    def fit_scale(self, scores: np.ndarray) -> tuple[float, float]:
        """The factor, 0 or more, that minimises the loss, and that loss. The loss is convex in the factor."""
        shifted, target = self._prepare(scores)
        low, high, scale = 0.0, np.inf, 0.0
        for _ in range(_NEWTON_STEPS):
            odds = np.exp(np.float32(scale) * shifted)
            total = odds.sum(0)
            mean = (weighted := odds * shifted).sum(0) / total
            slope = self._weights @ (mean - target)
            curvature = self._weights @ ((weighted * shifted).sum(0) / total - mean**2)
            low, high = (scale, high) if slope < 0 else (low, scale)
            if curvature <= 0 or high == 0 or slope**2 / curvature < 1e-8:
                break
            scale -= slope / curvature
            scale = scale if low < scale < high else (low + high) / 2
        return float(scale), float(self._weights @ (np.log(total) - scale * target))

    def fit_length_scale(self, scores: np.ndarray, seconds: np.ndarray) -> LengthScale:
        typical = float(np.exp(np.log(seconds).mean()))

        def fit(exponent: float) -> tuple[float, float]:
            return self.fit_scale(scores * (seconds[:, None] / typical) ** exponent)

        exponent = float(minimize_scalar(lambda x: fit(x)[1], bounds=_LENGTH_EXPONENTS, options={"xatol": 0.01}).x)
        return LengthScale(fit(exponent)[0] / typical**exponent, exponent, float(seconds.max()))

    def _prepare(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[classes, items] with each item's best at 0, and each item's score under its softened label."""
        shifted = np.ascontiguousarray(scores.T, np.float32)
        shifted = shifted - shifted.max(0)
        own = shifted[self._truth, np.arange(len(self._truth))]
        return shifted, (1 - self._doubt) * own + self._doubt * shifted.mean(0)
