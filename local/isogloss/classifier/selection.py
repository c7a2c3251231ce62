"""Nested validation: an inner one for each test fold, and one more over all folds for the model that is saved."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.classifier.linear import Affine, FoldedRidge, logistic_regression
from isogloss.classifier.sample import Sample
from isogloss.classifier.settings import ClassifierSettings
from isogloss.classifier.validation import Candidate, Choice, Fit, InnerValidation
from isogloss.encoders.views import View
from isogloss.runtime.parallel import parallel_map
from isogloss.runtime.progress import Progress

type LoadView = Callable[[View], np.ndarray]
type _ByFold = list[np.ndarray]
type _Trainer = Callable[[_ByFold, _ByFold, _ByFold, Sequence[float]], dict[str, Fit]]
"""From each fold's vectors, classes and weights, and the values to try, to a fit for each value."""


@dataclass
class Selection:
    folds: np.ndarray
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
    settings: ClassifierSettings,
    nested: bool = True,
) -> Selection:
    """Folds count from 0, and each variety is in three or more. Each core holds one view at a time.

    Unless `nested`, no fold is tested, and only the final choice is made.
    """
    members = [np.flatnonzero(folds == fold) for fold in range(folds.max() + 1)]
    validations = [InnerValidation(sample, folds, tested) for tested in [*range(len(members) * nested), None]]
    classes, weights = ([column[rows] for rows in members] for column in (sample.variety.codes, sample.weights))
    centres, sweep = {}, {}

    def best(view: View, among: list[InnerValidation], train: _Trainer, values: Sequence[float]) -> list[Candidate]:
        vectors = load(view)
        # Only for precision: the classifiers centre their own training data, and score the same without this.
        centres[view] = vectors[sample.rows].mean(0, dtype=np.float64).astype(np.float32)
        by_fold = [vectors[sample.rows[rows]] - centres[view] for rows in members]
        del vectors
        fits = train(by_fold, classes, weights, values)
        validated = (
            [validation.validate(view, name, fit, by_fold) for name, fit in fits.items()] for validation in among
        )
        return [min(candidates, key=lambda one: one.loss) for candidates in validated]

    with Progress("choosing classifiers", len(views) + len(validations), "steps") as progress:
        for entries in parallel_map(lambda view: best(view, validations, _ridge_fits, settings.ridge_penalty), views):
            decisions = []
            for validation, entry in zip(validations, entries, strict=True):
                validation.admit(entry)
                decisions.append((entry.scores + validation.log_prior(entry.scores)).argmax(1))
            if nested:
                sweep[entries[0].view] = held_out(decisions, folds)
            progress.advance()

        def decide(validation: InnerValidation) -> Choice:
            # Logistic regression is far dearer, so each validation tries it on its own best view only.
            if settings.logistic_c:
                validation.admit(*best(validation.shortlist[0].view, [validation], _logistic_fits, settings.logistic_c))
            return validation.decide(settings.fusion)

        choices = []
        for choice in parallel_map(decide, validations):
            choices.append(choice)
            progress.advance()
    return Selection(folds, choices[:-1], choices[-1], centres, sweep)


def held_out(by_validation: Sequence[np.ndarray], folds: np.ndarray) -> np.ndarray:
    """Each snippet's row, from the validation that tests its fold."""
    return np.stack(by_validation)[folds, np.arange(len(folds))]


def _ridge_fits(by_fold: _ByFold, classes: _ByFold, weights: _ByFold, penalties: Sequence[float]) -> dict[str, Fit]:
    ridge = FoldedRidge(by_fold, classes, weights)
    fit_all = functools.cache(lambda left_out: list(ridge.fit(left_out, penalties)))

    def fit(index: int, left_out: frozenset[int]) -> Affine:
        return fit_all(left_out)[index]

    return {f"ridge {penalty:g}": functools.partial(fit, index) for index, penalty in enumerate(penalties)}


def _logistic_fits(by_fold: _ByFold, classes: _ByFold, weights: _ByFold, values: Sequence[float]) -> dict[str, Fit]:
    @functools.cache
    def fit(c: float, left_out: frozenset[int]) -> Affine:
        kept = [fold for fold in range(len(by_fold)) if fold not in left_out]
        vectors, labels, counts = (np.concatenate([part[n] for n in kept]) for part in (by_fold, classes, weights))
        return logistic_regression(vectors, labels, c, balanced=True, weights=counts)

    return {f"logistic C={c:g}": functools.partial(fit, c) for c in values}
