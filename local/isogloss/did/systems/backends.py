"""Classifiers of whole-utterance vectors."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from scipy.linalg import eigh
from sklearn.covariance import ledoit_wolf
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from isogloss.data.models import damaged
from isogloss.did.systems.base import Labelled


class Linear(NamedTuple):
    weights: np.ndarray
    bias: np.ndarray

    def __call__(self, vectors: Any) -> np.ndarray:
        return vectors @ self.weights + self.bias

    def accuracy(self, held_out: Labelled) -> float:
        return float(np.average(self(held_out.vectors).argmax(1) == held_out.classes, weights=held_out.weights))


def svm(training: Labelled, held_out: Labelled, values_of_c: Sequence[float]) -> Linear:
    """A linear SVM for each class against the rest. Of equally accurate values of C, the smallest wins."""

    def fit(c: float) -> Linear:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LinearSVC(C=c, random_state=0).fit(*training)
        # With two classes, scikit-learn keeps only the second one's margin.
        sides = np.array([-1, 1]) if len(model.classes_) == 2 else 1
        return Linear(model.coef_.T * sides, model.intercept_ * sides)

    return max(map(fit, sorted(values_of_c)), key=lambda one: one.accuracy(held_out))


class IvectorBackend(NamedTuple):
    """Centres, projects, scales to unit length, and then applies a linear classifier."""

    centre: np.ndarray
    projection: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def by_svm(cls, training: Labelled, held_out: Labelled, values_of_c: Sequence[float]) -> IvectorBackend:
        centre = training.vectors.mean(0)
        training, held_out = (one._replace(vectors=normalize(one.vectors - centre)) for one in (training, held_out))
        return cls(centre, np.eye(len(centre)), *svm(training, held_out, values_of_c))

    @classmethod
    def by_cosine(cls, training: Labelled) -> IvectorBackend:
        """The cosine to each class's mean after LDA. Only the within-class covariance is shrunk.

        scikit-learn's LDA shrinks the total one too, and on near-white vectors that erases the classes' means.
        """
        vectors, classes, weights = training
        members, centre = np.eye(classes.max() + 1)[classes].T * weights, vectors.mean(0)
        means = members @ vectors / members.sum(1, keepdims=True)
        within = ledoit_wolf(vectors - means[classes], assume_centered=True)[0] + 1e-9 * np.eye(len(centre))
        projection = eigh(np.cov(means.T), within)[1][:, 1 - len(means) :]
        sums = members @ normalize((vectors - centre) @ projection)
        return cls(centre, projection, normalize(sums).T, np.zeros(len(sums)))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return normalize((vectors - self.centre) @ self.projection) @ self.weights + self.bias

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        tensors = {name: np.ascontiguousarray(part, float) for name, part in self._asdict().items()}
        (folder / "model.safetensors").write_bytes(save(tensors))

    @classmethod
    def load(cls, folder: Path) -> IvectorBackend:
        try:
            return cls(**load_file(folder / "model.safetensors"))
        except (SafetensorError, TypeError) as error:
            raise damaged(folder) from error
