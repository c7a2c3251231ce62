"""Choosing, calibrating and averaging classifiers for one test fold, from the other folds alone."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from isogloss.classifier.linear import Affine
from isogloss.classifier.sample import Sample, cell_means, cells
from isogloss.encoders.views import View
from isogloss.stats.calibration import LengthScale, LogLoss
from isogloss.stats.metrics import class_scores, confusion

_SHORTLIST = 16
_WORTHWHILE_GAIN = 1e-4
# 0 takes all varieties as equally likely, and 1 as likely as they are in the corpus.
_PRIOR_EXPONENTS = (0, 0.25, 0.5, 0.75, 1)

type Fit = Callable[[frozenset[int]], Affine]
"""From the folds to leave out, to a classifier trained on the rest."""


class Candidate(NamedTuple):
    loss: float
    view: View
    name: str
    classifier: Affine
    scores: np.ndarray
    """Calibrated, for every snippet: from `classifier` in the test fold, and validation scores elsewhere."""


class Choice(NamedTuple):
    """An average of classifiers, which is itself linear in the views."""

    members: dict[str, float]
    weights: dict[View, np.ndarray]
    """Each applies to its view after centring."""
    bias: np.ndarray
    scores: np.ndarray
    log_prior: np.ndarray
    length_scale: LengthScale


class InnerValidation:
    """Each validation fold is scored by a classifier that saw neither it nor the test fold."""

    def __init__(self, sample: Sample, folds: np.ndarray, tested: int | None) -> None:
        """Without a test fold, every fold validates."""
        self._folds, self._rows = folds, folds != tested
        self._tested = frozenset(() if tested is None else [tested])
        self._validation = sample.where(self._rows)
        self._speakers = len(cells(self._validation.unit, self._validation.variety)[0])
        self._loss = LogLoss(self._validation.variety.codes, self._speakers)
        self.shortlist: list[Candidate] = []

    def validate(self, view: View, name: str, fit: Fit, by_fold: Sequence[np.ndarray]) -> Candidate:
        classifier = fit(self._tested)
        scores = np.empty((len(self._folds), len(classifier.bias)), np.float32)
        for fold, vectors in enumerate(by_fold):
            scores[self._folds == fold] = fit(self._tested | {fold})(vectors)
        loss, scale, offsets = self._loss.fit(scores[self._rows])
        calibrated = Affine(classifier.weights * scale, classifier.bias * scale + offsets)
        return Candidate(loss, view, name, calibrated, scores * scale + offsets)

    def admit(self, candidate: Candidate) -> None:
        self.shortlist = sorted([*self.shortlist, candidate], key=lambda one: one.loss)[:_SHORTLIST]

    def log_prior(self, scores: np.ndarray) -> np.ndarray:
        """The power of the varieties' sizes that gives the best macro-F1 in validation."""
        truth, validated = self._validation.variety.codes, scores[self._rows]
        log_shares = np.log(np.bincount(truth) / len(truth))

        def macro_f1(log_prior: np.ndarray) -> float:
            return class_scores(confusion(truth, (validated + log_prior).argmax(1), len(log_prior))).f1.mean()

        return max((exponent * log_shares for exponent in _PRIOR_EXPONENTS), key=macro_f1)

    def decide(self, most_members: int) -> Choice:
        """Greedy forward selection with replacement, for as long as the validation loss falls."""
        validated = [one.scores[self._rows] for one in self.shortlist]
        picks, fitted = [0], self._loss.fit(validated[0])
        while len(picks) < most_members:
            so_far = sum(validated[pick] for pick in picks)
            trials = [self._loss.fit(so_far + scores) for scores in validated]
            best = int(np.argmin([trial.loss for trial in trials]))
            if trials[best].loss > fitted.loss - _WORTHWHILE_GAIN:
                break
            picks, fitted = [*picks, best], trials[best]
        members = [self.shortlist[pick] for pick in picks]
        weights: dict[View, np.ndarray] = {}
        for member in members:
            weights[member.view] = weights.get(member.view, 0) + fitted.scale * member.classifier.weights
        bias = fitted.scale * sum(member.classifier.bias for member in members) + fitted.offsets
        scores = fitted.scale * sum(member.scores for member in members) + fitted.offsets
        # A classifier that knows little is calibrated towards zero, however often it is picked.
        spreads: defaultdict[str, float] = defaultdict(float)
        for pick, member in zip(picks, members, strict=True):
            spreads[f"{member.view} {member.name}"] += float(validated[pick].std(0).mean()) + 1e-9
        total = sum(spreads.values())
        shares = {name: spreads[name] / total for name in sorted(spreads, key=spreads.__getitem__, reverse=True)}
        return Choice(shares, weights, bias, scores, self.log_prior(scores), self._length_scale(scores[self._rows]))

    def _length_scale(self, scores: np.ndarray) -> LengthScale:
        """Fitted on whole recordings and on their first snippets, since new audio may be as short as that."""
        sample = self._validation
        first, recording = cells(sample.recording, sample.speaker, sample.variety)
        pooled = np.concatenate([cell_means(scores, recording, sample.seconds), scores[first]])
        seconds = np.concatenate([np.bincount(recording, sample.seconds), sample.seconds[first]])
        return LogLoss(np.tile(sample.variety.codes[first], 2), self._speakers).fit_length_scale(pooled, seconds)
