"""Systems' figures on one test set, in per cent, with intervals and tests that count speakers."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from isogloss.did.results import DetCurve, DurationFigures, Figures
from isogloss.stats.detection import Trials, credit, has_fixed_sum
from isogloss.stats.intervals import Comparison, scaled
from isogloss.stats.metrics import confusion
from isogloss.stats.paired import compare_accuracy

# As in ADI-17.
_DURATIONS = {"under 5 s": (0, 5), "5 to 20 s": (5, 20), "20 s or more": (20, np.inf)}


class Scorer:
    """Scores are taken as log-likelihoods, unless `as_given` or their sum is the same for every utterance."""

    def __init__(self, truth: np.ndarray, speakers: Sequence[str] | np.ndarray, replicates: int, seed: int) -> None:
        self._truth, self._units = truth, np.unique(speakers, return_inverse=True)[1]
        self._replicates, self._seed = replicates, seed

    def figures(self, scores: np.ndarray, as_given: bool = False) -> Figures:
        found = self._trials(scores, as_given).estimates(self._units, self._replicates, self._seed)
        return {name: scaled(one, 100) for name, one in found.items()}

    def by_duration(
        self, scores: np.ndarray, seconds: np.ndarray, as_given: bool = False
    ) -> dict[str, DurationFigures]:
        found = {}
        for name, (low, high) in _DURATIONS.items():
            if (rows := (low <= seconds) & (seconds < high)).any():
                scorer = Scorer(self._truth[rows], self._units[rows], self._replicates, self._seed)
                figures = scorer.figures(scores[rows], as_given)
                found[name] = cast(DurationFigures, {"utterances": int(rows.sum()), **figures})
        return found

    def confusion(self, scores: np.ndarray) -> list[list[int]]:
        return confusion(self._truth, scores.argmax(1), scores.shape[1]).tolist()

    def det(self, scores: np.ndarray, as_given: bool = False) -> DetCurve:
        misses, false_alarms = self._trials(scores, as_given).det()
        return {"misses": (100 * misses).tolist(), "false_alarms": (100 * false_alarms).tolist()}

    def compare(self, first: np.ndarray, second: np.ndarray) -> Comparison:
        found = compare_accuracy(self._units, credit(first, self._truth), credit(second, self._truth))
        return {**scaled(found, 100), "p": found["p"]}

    def _trials(self, scores: np.ndarray, as_given: bool) -> Trials:
        return Trials(scores, self._truth, as_given or has_fixed_sum(scores))
