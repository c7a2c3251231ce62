"""Classification figures from confusion matrices: [..., true class, predicted class]."""

from typing import NamedTuple

import numpy as np


class ClassScores(NamedTuple):
    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray


def confusion(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def class_scores(matrix: np.ndarray) -> ClassScores:
    """A ratio without a denominator is 0, as in scikit-learn."""
    hits, true, predicted = np.diagonal(matrix, axis1=-2, axis2=-1), matrix.sum(-1), matrix.sum(-2)
    return scores_from_counts(hits, true, predicted)


def scores_from_counts(hits: np.ndarray, true: np.ndarray, predicted: np.ndarray) -> ClassScores:
    return ClassScores(ratio(hits, predicted), ratio(hits, true), ratio(2 * hits, true + predicted))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)
