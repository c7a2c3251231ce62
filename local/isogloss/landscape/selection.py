"""Nested validation: one contest for each test fold, and one more over all folds for the model that is saved."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.encoders.views import View
from isogloss.landscape.classifiers import Affine, FoldedRidge, logistic_regression
from isogloss.landscape.contest import Candidate, Choice, Contest, Fit
from isogloss.landscape.sample import Sample
from isogloss.landscape.settings import LandscapeSettings
from isogloss.parallel import parallel_map
from isogloss.progress import Progress

type LoadView = Callable[[View], np.ndarray]
type _Trainer = Callable[[list[np.ndarray], list[np.ndarray], Sequence[float]], dict[str, Fit]]
"""From each fold's vectors and classes, and the values to try, to a fit for each value."""


@dataclass
class Selection:
    by_fold: list[Choice]
    final: Choice
    centres: dict[View, np.ndarray]
    sweep: dict[View, np.ndarray]
    """Held-out predictions from each view alone."""


def select(
    sample: Sample,
    folds: np.ndarray,
    views: Sequence[View],
    load: LoadView,
    settings: LandscapeSettings,
    nested: bool = True,
) -> Selection:
    """Folds count from 0, and each variety is in three or more. Each core holds one view at a time.

    Unless `nested`, no fold is tested, and only the final choice is made.
    """
    members = [np.flatnonzero(folds == fold) for fold in range(folds.max() + 1)]
    contests = [Contest(sample, folds, tested) for tested in [*range(len(members) * nested), None]]
    centres, sweep = {}, {}

    def best(view: View, judges: list[Contest], train: _Trainer, values: Sequence[float]) -> list[Candidate]:
        vectors = load(view)
        # Only for precision: the classifiers centre their own training data, and score the same without this.
        centres[view] = vectors[sample.rows].mean(0, dtype=np.float64).astype(np.float32)
        by_fold = [vectors[sample.rows[own]] - centres[view] for own in members]
        del vectors
        fits = train(by_fold, [sample.variety.codes[own] for own in members], values)
        judged = ([contest.judge(view, name, fit, by_fold) for name, fit in fits.items()] for contest in judges)
        return [min(candidates, key=lambda one: one.loss) for candidates in judged]

    with Progress("choosing classifiers", len(views) + len(contests), "steps") as progress:
        for entries in parallel_map(lambda view: best(view, contests, _ridge_fits, settings.ridge_penalty), views):
            decisions = []
            for contest, entry in zip(contests, entries, strict=True):
                contest.admit(entry)
                decisions.append((entry.scores + contest.log_prior(entry.scores)).argmax(1))
            if nested:
                sweep[entries[0].view] = held_out(decisions, folds)
            progress.advance()

        def decide(contest: Contest) -> Choice:
            # Logistic regression is far dearer, so each contest tries it on its own best view only.
            if settings.logistic_c:
                contest.admit(*best(contest.finalists[0].view, [contest], _logistic_fits, settings.logistic_c))
            return contest.decide(settings.fusion)

        choices = []
        for choice in parallel_map(decide, contests):
            choices.append(choice)
            progress.advance()
    return Selection(choices[:-1], choices[-1], centres, sweep)


def held_out(by_contest: Sequence[np.ndarray], folds: np.ndarray) -> np.ndarray:
    """Each snippet's row, from the contest that tests its fold."""
    return np.stack(by_contest)[folds, np.arange(len(folds))]


def _ridge_fits(by_fold: list[np.ndarray], classes: list[np.ndarray], penalties: Sequence[float]) -> dict[str, Fit]:
    ridge = FoldedRidge(by_fold, classes)
    fit_all = functools.cache(lambda left_out: list(ridge.fit(left_out, penalties)))

    def fit(index: int, left_out: frozenset[int]) -> Affine:
        return fit_all(left_out)[index]

    return {f"ridge {penalty:g}": functools.partial(fit, index) for index, penalty in enumerate(penalties)}


def _logistic_fits(by_fold: list[np.ndarray], classes: list[np.ndarray], values: Sequence[float]) -> dict[str, Fit]:
    @functools.cache
    def fit(c: float, left_out: frozenset[int]) -> Affine:
        kept = [fold for fold in range(len(by_fold)) if fold not in left_out]
        vectors, labels = (np.concatenate([part[fold] for fold in kept]) for part in (by_fold, classes))
        return logistic_regression(vectors, labels, c, balanced=True)

    return {f"logistic C={c:g}": functools.partial(fit, c) for c in values}
