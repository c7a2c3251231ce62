"""Systems' figures on one test set, in per cent, with intervals and tests that count speakers."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from isogloss.did.results import Comparison, DetCurve, DurationFigures, Figures
from isogloss.stats.bootstrap import SpeakerBootstrap, estimate
from isogloss.stats.detection import FIGURES, Trials, credit
from isogloss.stats.metrics import confusion
from isogloss.stats.paired import sign_flip_test

# As in ADI-17.
_DURATIONS = {"under 5 s": (0, 5), "5 to 20 s": (5, 20), "20 s or more": (20, np.inf)}


class Scorer:
    def __init__(self, truth: np.ndarray, speakers: Sequence[str] | np.ndarray, replicates: int, seed: int) -> None:
        self._truth, self._units = truth, np.unique(speakers, return_inverse=True)[1]
        self._replicates, self._seed = replicates, seed
        # Drawn within its class, a class's only speaker would never vary, and the intervals would be too narrow.
        speakers_by_class = np.unique(np.unique([truth, self._units], axis=1)[0], return_counts=True)[1]
        strata = truth if speakers_by_class.min() > 1 else np.zeros_like(truth)
        self._bootstrap = SpeakerBootstrap(self._units, strata, replicates, seed)

    def figures(self, scores: np.ndarray) -> Figures:
        trials = Trials(scores, self._truth)
        found = 100 * np.array([trials.figures(weights) for weights in self._bootstrap.item_weights(self._units)])
        return dict(zip(FIGURES, map(estimate, found.T), strict=True))

    def by_duration(self, scores: np.ndarray, seconds: np.ndarray) -> dict[str, DurationFigures]:
        found = {}
        for name, (low, high) in _DURATIONS.items():
            if (rows := (low <= seconds) & (seconds < high)).any():
                scorer = Scorer(self._truth[rows], self._units[rows], self._replicates, self._seed)
                found[name] = cast(DurationFigures, {"utterances": int(rows.sum()), **scorer.figures(scores[rows])})
        return found

    def confusion(self, scores: np.ndarray) -> list[list[int]]:
        return confusion(self._truth, scores.argmax(1), scores.shape[1]).tolist()

    def det(self, scores: np.ndarray) -> DetCurve:
        misses, false_alarms = Trials(scores, self._truth).det()
        return {"misses": (100 * misses).tolist(), "false_alarms": (100 * false_alarms).tolist()}

    def compare(self, first: np.ndarray, second: np.ndarray) -> Comparison:
        gains = credit(first, self._truth) - credit(second, self._truth)
        gain, count = self._bootstrap.column_sums(self._units, np.column_stack([gains, np.ones(len(gains))])).T
        return {**estimate(100 * gain / count), "p": sign_flip_test(np.bincount(self._units, gains))}
