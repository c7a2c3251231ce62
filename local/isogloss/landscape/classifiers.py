"""Linear classifiers on one view, trained many times over with different folds left out."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

_MOST_ITERATIONS = 1000
_SMALLEST_VARIANCE = 1e-12


class Affine(NamedTuple):
    weights: np.ndarray
    """[width, classes]"""
    bias: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.weights + self.bias


class FoldedLda:
    """Linear discriminant analysis with equal priors. Each fold's sums are taken once, and every fit adds them up."""

    def __init__(self, vectors: np.ndarray, classes: np.ndarray, folds: np.ndarray) -> None:
        self._counts, self._sums, self._squares = [], [], []
        for fold in range(folds.max() + 1):
            own = vectors[folds == fold].astype(np.float64)
            members = np.eye(classes.max() + 1)[classes[folds == fold]]
            self._counts.append(members.sum(0))
            self._sums.append(members.T @ own)
            self._squares.append(own.T @ own)

    def fit(self, left_out: Collection[int], shrinkages: Sequence[float]) -> Iterator[Affine]:
        """Shrinkage pulls the within-class covariance towards its diagonal."""
        kept = [fold for fold in range(len(self._counts)) if fold not in left_out]
        counts, sums, squares = (sum(part[fold] for fold in kept) for part in (self._counts, self._sums, self._squares))
        means = sums / counts[:, None]
        covariance = (squares - means.T @ sums) / counts.sum()
        # With one snippet a class there is no spread within classes, and the spread between them stands in.
        variances = np.maximum(covariance.diagonal(), 1e-6 * means.var(0) + _SMALLEST_VARIANCE)
        deviations = np.sqrt(variances)
        correlation = (covariance / deviations / deviations[:, None]).astype(np.float32)
        for shrinkage in shrinkages:
            shrunk = correlation * np.float32(1 - shrinkage)
            np.fill_diagonal(shrunk, 1)
            factor = cho_factor(shrunk.T, overwrite_a=True, check_finite=False)
            weights = cho_solve(factor, (means / deviations).T.astype(np.float32), check_finite=False) / deviations[:, None]
            yield Affine(weights.astype(np.float32), -0.5 * np.einsum("kd,dk->k", means, weights).astype(np.float32))


def logistic_regression(vectors: np.ndarray, classes: np.ndarray, c: float, balanced: bool) -> Affine:
    """scikit-learn's, with its L2 penalty. `balanced` also standardises, and weights the classes equally.

    Classes count from 0 without gaps. Centring leaves the optimum where it is and reaches it sooner.
    """
    centre = vectors.mean(0)
    spread = np.sqrt(vectors.var(0) + _SMALLEST_VARIANCE) if balanced else np.ones_like(centre)
    model = LogisticRegression(C=c, max_iter=_MOST_ITERATIONS, class_weight="balanced" if balanced else None)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "The number of unique classes")
        model.fit((vectors - centre) / spread, classes)
    # With two classes, scikit-learn keeps only the second one's log odds.
    sides = np.array([-0.5, 0.5]) if len(model.classes_) == 2 else 1
    weights = model.coef_.T / spread[:, None] * sides
    return Affine(weights.astype(np.float32), (model.intercept_ * sides - centre @ weights).astype(np.float32))
