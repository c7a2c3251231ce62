"""Nested validation: choosing layers, poolings and classifiers without ever looking at the fold under test.

A contest picks a classifier from scores on its validation rows. Each fold has one, whose validation rows are the
other folds, each scored by a classifier that saw neither it nor the fold under test. One more contest, over all
folds, picks the model that is saved.
"""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from isogloss.encoders.views import View
from isogloss.landscape.classifiers import Affine, FoldedLda, logistic_regression
from isogloss.landscape.sample import Sample, cell_means, cells
from isogloss.landscape.settings import LandscapeSettings
from isogloss.progress import Progress
from isogloss.stats.calibration import LengthScale, LogLoss

_FINALISTS = 16

type LoadView = Callable[[View], np.ndarray]
type _Fit = Callable[[frozenset[int]], Affine]
"""From the folds to leave out, to a classifier trained on the rest."""


class _Candidate(NamedTuple):
    loss: float
    view: View
    name: str
    classifier: Affine
    scores: np.ndarray
    """Calibrated, for every snippet: from `classifier` in the fold under test, and validation scores elsewhere."""


class Choice(NamedTuple):
    """A contest's winner: an average of classifiers, which is itself linear in the views."""

    members: dict[str, float]
    parts: dict[View, Affine]
    """The scores are the sum of these, each applied to its view after centring."""
    scores: np.ndarray
    length_scale: LengthScale


@dataclass
class Selection:
    by_fold: list[Choice]
    final: Choice
    centres: dict[View, np.ndarray]
    sweep: dict[View, np.ndarray]
    """Held-out predictions from each view alone."""


@dataclass
class _Contest:
    sample: Sample
    folds: np.ndarray
    tested: frozenset[int]
    """The fold under test, or none."""
    finalists: list[_Candidate] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._rows = ~np.isin(self.folds, list(self.tested))
        self._validation = self.sample.where(self._rows)
        self._speakers = len(cells(self._validation.unit, self._validation.variety)[0])
        self._loss = LogLoss(self._validation.variety.codes, self._speakers)

    def enter(self, view: View, name: str, fit: _Fit, by_fold: Sequence[np.ndarray]) -> _Candidate:
        classifier = fit(self.tested)
        scores = np.empty((len(self.folds), len(classifier.bias)), np.float32)
        for fold, vectors in enumerate(by_fold):
            scores[self.folds == fold] = fit(self.tested | {fold})(vectors)
        scale, loss = self._loss.fit_scale(scores[self._rows])
        # At chance the best scale is 0, which would leave nothing to rank the classes by.
        scale = max(scale, 1e-6 / (float(np.abs(scores[self._rows]).max()) + 1))
        candidate = _Candidate(loss, view, name, _scaled(classifier, scale), scores * scale)
        self.finalists = sorted([*self.finalists, candidate], key=lambda one: one.loss)[:_FINALISTS]
        return candidate

    def decide(self, most_members: int) -> Choice:
        """Greedy forward selection with replacement, for as long as the validation loss falls."""
        validated = [one.scores[self._rows] for one in self.finalists]
        picks, scale, loss = [0], 1.0, self.finalists[0].loss
        while len(picks) < most_members:
            so_far = sum(validated[pick] for pick in picks)
            trials = [self._loss.fit_scale(so_far + scores) for scores in validated]
            best = min(range(len(trials)), key=lambda index: trials[index][1])
            if trials[best][1] > loss - 1e-4:
                break
            picks, (scale, loss) = [*picks, best], trials[best]
        parts: dict[View, Affine] = {}
        for member in (self.finalists[pick] for pick in picks):
            weights, bias = _scaled(member.classifier, scale)
            before = parts.get(member.view)
            parts[member.view] = Affine(before.weights + weights, before.bias + bias) if before else Affine(weights, bias)
        scores = scale * np.sum([self.finalists[pick].scores for pick in picks], axis=0)
        names = Counter(f"{self.finalists[pick].view} {self.finalists[pick].name}" for pick in picks)
        members = {name: count / len(picks) for name, count in names.most_common()}
        return Choice(members, parts, scores, self._length_scale(scores[self._rows]))

    def _length_scale(self, scores: np.ndarray) -> LengthScale:
        """Fitted on whole recordings and on their first snippets, since new audio may be as short as that."""
        sample = self._validation
        first, recording = cells(sample.recording, sample.speaker, sample.variety)
        pooled = np.concatenate([cell_means(scores, recording, sample.seconds), scores[first]])
        seconds = np.concatenate([np.bincount(recording, sample.seconds), sample.seconds[first]])
        return LogLoss(np.tile(sample.variety.codes[first], 2), self._speakers).fit_length_scale(pooled, seconds)


def select(
    sample: Sample, folds: np.ndarray, views: Sequence[View], load: LoadView, settings: LandscapeSettings
) -> Selection:
    """Folds count from 0, and each variety is in three or more. One view is in memory at a time."""
    count, classes = folds.max() + 1, sample.variety.codes
    contests = [_Contest(sample, folds, frozenset(tested)) for tested in [*([f] for f in range(count)), []]]
    centres, sweep = {}, {}

    def centred(view: View) -> tuple[np.ndarray, list[np.ndarray]]:
        # Centring uses no labels, and every classifier here gives the same scores with or without it.
        vectors = load(view)[sample.rows]
        centres[view] = vectors.mean(0, dtype=np.float64).astype(np.float32)
        vectors -= centres[view]
        return vectors, [vectors[folds == fold] for fold in range(count)]

    with Progress("choosing classifiers", len(views) + len(contests), "steps") as progress:
        for view in views:
            vectors, by_fold = centred(view)
            fits = _lda_fits(FoldedLda(vectors, classes, folds), settings.lda_shrinkage)
            entered = [[contest.enter(view, name, fit, by_fold) for name, fit in fits.items()] for contest in contests]
            best = [min(candidates, key=lambda one: one.loss).scores for candidates in entered[:-1]]
            sweep[view] = held_out(best, folds).argmax(1)
            progress.advance()
        # Logistic regression is far dearer, so each contest tries it on its own best view only.
        best_views = [contest.finalists[0].view for contest in contests]
        for view in sorted(set(best_views)):
            vectors, by_fold = centred(view)
            fits = {f"logistic C={c:g}": _logistic_fit(vectors, classes, folds, c) for c in settings.logistic_c}
            for contest in (contest for contest, own in zip(contests, best_views, strict=True) if own == view):
                for name, fit in fits.items():
                    contest.enter(view, name, fit, by_fold)
                progress.advance()
    *by_fold_choices, final = (contest.decide(settings.fusion) for contest in contests)
    return Selection(by_fold_choices, final, centres, sweep)


def held_out(by_contest: Sequence[np.ndarray], folds: np.ndarray) -> np.ndarray:
    """Each snippet's row, from the contest that tests its fold."""
    return np.stack(by_contest)[folds, np.arange(len(folds))]


def _lda_fits(lda: FoldedLda, shrinkages: Sequence[float]) -> dict[str, _Fit]:
    fit_all = functools.cache(lambda left_out: list(lda.fit(left_out, shrinkages)))

    def fit(index: int, left_out: frozenset[int]) -> Affine:
        return fit_all(left_out)[index]

    return {f"LDA shrinkage={value:g}": functools.partial(fit, index) for index, value in enumerate(shrinkages)}


def _logistic_fit(vectors: np.ndarray, classes: np.ndarray, folds: np.ndarray, c: float) -> _Fit:
    @functools.cache
    def fit(left_out: frozenset[int]) -> Affine:
        rows = ~np.isin(folds, list(left_out))
        return logistic_regression(vectors[rows], classes[rows], c, balanced=True)

    return fit


def _scaled(classifier: Affine, scale: float) -> Affine:
    return Affine(classifier.weights * np.float32(scale), classifier.bias * np.float32(scale))
