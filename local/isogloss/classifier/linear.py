"""Linear classifiers on one view, trained many times over with different folds left out."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.linear_model import LogisticRegression

_MOST_ITERATIONS = 1000
_SMALLEST_VARIANCE = 1e-12


class Affine(NamedTuple):
    weights: np.ndarray
    """[width, classes]"""
    bias: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.weights + self.bias


class FoldedRidge:
    """Ridge regression of class indicators on standardised vectors, for any choice of training folds.

    A snippet's weight is scaled by the inverse root of its class's share of its own fold. So no fold's labels reach
    a fit that leaves it out, and each fold's sums can be taken once.
    """

    def __init__(
        self, by_fold: Sequence[np.ndarray], classes: Sequence[np.ndarray], weights: Sequence[np.ndarray]
    ) -> None:
        """The vectors are roughly centred, which keeps their sums precise in fp32."""
        indicators = np.eye(max(fold_classes.max() for fold_classes in classes) + 1, dtype=np.float32)
        self._folds = [_Fold(*fold, indicators) for fold in zip(by_fold, classes, weights, strict=True)]

    def fit(self, left_out: Collection[int], penalties: Sequence[float]) -> Iterator[Affine]:
        """Penalties are per dimension, so that one value suits views of any width."""
        folds = [fold for number, fold in enumerate(self._folds) if number not in left_out]
        count = sum(len(fold.roots) for fold in folds)
        centre, shares, squares = (sum(moments) / count for moments in zip(*(f.sums for f in folds), strict=True))
        variance = squares - centre**2
        # What is constant in training is ignored.
        scale = np.where(variance > 1e-6 * squares, 1 / np.sqrt(np.maximum(variance, _SMALLEST_VARIANCE)), 0)
        centre, shares, scale = (np.asarray(part, np.float32) for part in (centre, shares, scale))
        if count < len(centre):
            # With fewer snippets than dimensions, the same solution comes from the smaller system.
            rows = np.concatenate([fold.vectors - fold.roots * centre for fold in folds])
            rows *= scale
            system, right = rows @ rows.T, np.concatenate([fold.targets - fold.roots * shares for fold in folds])
        else:
            system = sum((fold.products for fold in folds), -count * np.outer(centre, centre)) * scale * scale[:, None]
            right = sum((fold.class_sums for fold in folds), -count * np.outer(centre, shares)) * scale[:, None]
        for penalty in penalties:
            solution = _solve(system, right, penalty * len(centre))
            weights = (rows.T @ solution if count < len(centre) else solution) * scale[:, None]
            yield Affine(weights, shares - centre @ weights)


class _Fold:
    """Vectors and targets carry the root of their weight. The weights average 1."""

    def __init__(self, vectors: np.ndarray, classes: np.ndarray, weights: np.ndarray, indicators: np.ndarray) -> None:
        weights = weights * np.bincount(classes, weights)[classes] ** -0.5
        self.roots = np.sqrt(weights / weights.mean()).astype(np.float32)[:, None]
        self.vectors, self.targets = vectors * self.roots, indicators[classes] * self.roots
        weighted = (self.vectors * self.roots, self.targets * self.roots, self.vectors**2)
        self.sums = [part.sum(0, dtype=np.float64) for part in weighted]

    @cached_property
    def products(self) -> np.ndarray:
        return self.vectors.T @ self.vectors

    @cached_property
    def class_sums(self) -> np.ndarray:
        return self.vectors.T @ self.targets


def _solve(system: np.ndarray, right: np.ndarray, penalty: float) -> np.ndarray:
    penalised = system.copy()
    # The second term outweighs fp32's rounding, which in a huge corpus could leave the system indefinite.
    penalised[np.diag_indices_from(system)] += penalty + 1e-7 * np.trace(system)
    return cho_solve(cho_factor(penalised.T, overwrite_a=True, check_finite=False), right, check_finite=False)


def logistic_regression(
    vectors: np.ndarray, classes: np.ndarray, c: float, balanced: bool, weights: np.ndarray | None = None
) -> Affine:
    """scikit-learn's, with its L2 penalty. `balanced` also standardises, and weights the classes equally.

    Classes count from 0 without gaps. Centring leaves the optimum where it is and reaches it sooner.
    """
    centre = vectors.mean(0)
    spread = np.sqrt(vectors.var(0) + _SMALLEST_VARIANCE) if balanced else np.ones_like(centre)
    model = LogisticRegression(alpha=1 / c, max_iter=_MOST_ITERATIONS, class_weight="balanced" if balanced else None)
    model.fit((vectors - centre) / spread, classes, None if weights is None else weights / weights.mean())
    # With two classes, scikit-learn keeps only the second one's log odds.
    sides = np.array([-0.5, 0.5]) if len(model.classes_) == 2 else 1
    slopes = model.coef_.T / spread[:, None] * sides
    return Affine(slopes.astype(np.float32), (model.intercept_ * sides - centre @ slopes).astype(np.float32))
