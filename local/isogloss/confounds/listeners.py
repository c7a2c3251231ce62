"""Classifiers for the controls. Each gives [speakers, varieties] scores, from folds that it was not trained on."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from isogloss.confounds.links import evenly, whitening

_TREES, _FEW_MARKS, _PENALTY = 100, 6, 0.3
_WINDOWS_IN_ALL, _WINDOWS_OF_ONE, _CLOSEST_SHARE = 20_000, (4, 60), 0.25


class Task(NamedTuple):
    """Arrays over speakers. A speaker of two varieties counts as two, in one unit."""

    variety: np.ndarray
    unit: np.ndarray
    fold: np.ndarray

    @property
    def indicators(self) -> np.ndarray:
        return np.eye(self.variety.max() + 1, dtype=np.float32)[self.variety]

    def held_out(self, learn: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """`learn` takes the weights of the speakers to train on, and those to score."""
        scores = np.zeros(self.indicators.shape)
        for tested in (self.fold == fold for fold in np.unique(self.fold)):
            sizes = np.bincount(self.variety[~tested], minlength=scores.shape[1])
            scores[tested] = learn(np.where(tested, 0, 1 / np.maximum(sizes, 1)[self.variety]), tested)
        return scores


def linear(task: Task, marks: np.ndarray, few: bool = False) -> np.ndarray:
    """With `few`, only the marks that differ most count, since a lone one would drown among hundreds."""
    from sklearn.linear_model import Ridge

    marks, indicators = (marks - marks.mean(0)) / (marks.std(0) + 1e-6), task.indicators

    def learn(weights: np.ndarray, tested: np.ndarray) -> np.ndarray:
        weights = weights / weights.mean()
        means = (indicators.T * weights) @ marks / np.maximum(indicators.T @ weights, 1e-9)[:, None]
        within = weights @ (marks - means[task.variety]) ** 2 / len(weights) + 0.01
        chosen = np.argsort(-means.var(0) / within)[: _FEW_MARKS if few else None]
        scaled = (marks / np.sqrt(within))[:, chosen]
        return Ridge(_PENALTY * len(chosen)).fit(scaled, indicators, weights).predict(scaled[tested])

    return task.held_out(learn)


def forest(task: Task, marks: np.ndarray) -> np.ndarray:
    """For varieties that were each recorded in several ways."""
    from sklearn.ensemble import ExtraTreesClassifier

    def learn(weights: np.ndarray, tested: np.ndarray) -> np.ndarray:
        trees = ExtraTreesClassifier(_TREES, min_samples_leaf=2, random_state=0)
        trees.fit(marks[~tested], task.variety[~tested], weights[~tested])
        scores = np.zeros((tested.sum(), task.variety.max() + 1))
        scores[:, trees.classes_] = trees.predict_proba(marks[tested])
        return scores

    return task.held_out(learn)


def by_labels(task: Task, labels: Sequence[Collection[object]]) -> np.ndarray:
    """How common a speaker's labels, such as a sex or a prompt, are in each variety."""
    from sklearn.feature_extraction import DictVectorizer

    has, indicators = (
        csr_array(DictVectorizer().fit_transform([dict.fromkeys(one, 1) for one in labels])),
        task.indicators,
    )
    counts = np.maximum(has.sum(1), 1)[:, None]
    return task.held_out(
        lambda weights, tested: has[tested] @ (has.T @ (indicators * weights[:, None])) / counts[tested]
    )


def by_recurring_voice(task: Task, windows: Sequence[np.ndarray]) -> np.ndarray:
    """How closely some of a speaker's audio sounds like that of others in each variety, as an interviewer's does."""
    most = int(np.clip(_WINDOWS_IN_ALL // len(windows), *_WINDOWS_OF_ONE))
    windows = [evenly(_doubled(rows), most) for rows in windows]
    transform, order = whitening(windows), np.argsort(task.variety, kind="stable")
    owner = np.concatenate([np.full(len(windows[speaker]), speaker) for speaker in order])
    points = np.concatenate([windows[speaker] for speaker in order]) @ transform
    points -= points.mean(0)
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    starts = np.searchsorted(task.variety[owner], np.arange(task.variety.max() + 1))
    scores = []
    for speaker, unit in enumerate(task.unit):
        similarity = np.where(task.unit[owner] == unit, -1, points[owner == speaker] @ points.T)
        nearest = np.maximum.reduceat(similarity, starts, axis=1)
        scores.append(np.sort(nearest, axis=0)[-max(round(_CLOSEST_SHARE * len(nearest)), 1) :].mean(0))
    return np.array(scores)


def _doubled(windows: np.ndarray) -> np.ndarray:
    """Windows twice as long, which say less of the phones in them."""
    return np.array([pair.mean(0) for pair in np.array_split(windows.astype(np.float32), max(len(windows) // 2, 1))])
