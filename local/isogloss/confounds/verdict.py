"""Whether the speech tells varieties apart beyond what the controls do."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from isogloss.confounds.controls import Controls
from isogloss.confounds.results import (
    FEWEST_SPEAKERS,
    GAIN_LEVEL,
    SPEECH_LEVEL,
    Claim,
    Confound,
    ControlScore,
    Gain,
    Tangle,
)
from isogloss.stats.paired import sign_flip_test

_PERMUTATIONS, _MOST_AT_ONCE = 2000, 2_000_000
_CONTROL_LEVEL, _TANGLE_LEVEL = 0.02, 0.05
# The share of the way from guessing to no error. An encoder hears a recorder better than any control, so past this
# even speech that beats the recorder's control may only be hearing the rest of the recorder.
_OVERWHELMING = 0.7
# Past this, too few speakers go against any control for a finding to be checked among them.
_COMPLETE = 0.9
# What recorders give on two varieties that were merely recorded by different people.
_MILD_ACCURACY = 0.65


@dataclass
class _Trial:
    """Some speakers, and a choice among some varieties."""

    controls: Controls
    rows: np.ndarray
    columns: np.ndarray

    @classmethod
    def among(cls, controls: Controls, rows: np.ndarray, columns: Iterable[int]) -> _Trial:
        rows = rows[np.isin(controls.task.variety[rows], list(columns))]
        return cls(controls, rows, np.unique(controls.task.variety[rows]))

    @cached_property
    def truth(self) -> np.ndarray:
        return np.searchsorted(self.columns, self.controls.task.variety[self.rows])

    @cached_property
    def unit(self) -> np.ndarray:
        return np.unique(self.controls.task.unit[self.rows], return_inverse=True)[1]

    @cached_property
    def weights(self) -> np.ndarray:
        """By variety, of one of its speakers."""
        return 1 / (len(self.columns) * np.bincount(self.truth))

    def choices(self, scores: np.ndarray) -> np.ndarray:
        """Tied varieties share the choice."""
        mine = scores[np.ix_(self.rows, self.columns)]
        best = mine == mine.max(1, keepdims=True)
        return best / best.sum(1, keepdims=True)

    def right(self, scores: np.ndarray) -> np.ndarray:
        return self.choices(scores)[np.arange(len(self.rows)), self.truth]

    def accuracy(self, scores: np.ndarray) -> float:
        return float(self.right(scores) @ self.weights[self.truth])

    def p_value(self, scores: np.ndarray) -> float:
        earned = (self.choices(scores) * self.weights)[np.arange(len(self.rows)), self._dealt].sum(1)
        return float((1 + np.sum(earned >= self.accuracy(scores) - 1e-9)) / (1 + len(earned)))

    def gain(self, scores: np.ndarray, over: np.ndarray) -> Gain:
        """As in `p_value`, a speaker of several varieties counts in each."""
        gains = (self.right(scores) - self.right(over)) * self.weights[self.truth]
        p = sign_flip_test(gains) / 2
        return Gain(value=float(gains.sum()), p=p if gains.sum() > 0 else 1 - p)

    def beats(self, scores: np.ndarray, control: np.ndarray) -> bool:
        return self.gain(scores, control)["p"] < GAIN_LEVEL

    @cached_property
    def _dealt(self) -> np.ndarray:
        """Labels dealt at random among speakers, or among the varieties of one who speaks several."""
        block = np.where(np.bincount(self.unit)[self.unit] > 1, self.unit, -1)
        count = int(np.clip(_MOST_AT_ONCE // len(block), _PERMUTATIONS // 4, _PERMUTATIONS))
        shuffled = np.argsort(block + np.random.default_rng(0).random((count, len(block))), axis=1)
        return self.truth[shuffled[:, np.argsort(np.argsort(block, kind="stable"))]]


class Contrast(NamedTuple):
    """What the controls make of two varieties."""

    tangle: Tangle | None
    """If one separates them so well that nothing can be told beyond it."""
    margins: list[tuple[Confound, np.ndarray]]
    """For each that tracks them, by how much it takes each speaker for the first."""


def contrast(controls: Controls, first: int, second: int) -> Contrast:
    trial = _Trial.among(controls, np.arange(len(controls.task.variety)), (first, second))
    tracking = [(score, scores) for score, scores in _ranked(trial) if score["tracks"]]
    names, others = [controls.varieties[first], controls.varieties[second]], len(controls.varieties) - 1
    tangled = (
        Tangle(varieties=names, confound=score["confound"], accuracy=score["accuracy"])
        for score, _ in tracking
        if _is_tangling(score["confound"], np.array(score["accuracy"]), np.bincount(trial.truth), others)[0, 1]
    )
    margins = [(score["confound"], scores[:, first] - scores[:, second]) for score, scores in tracking]
    return Contrast(next(tangled, None), margins)


def control_scores(controls: Controls) -> list[ControlScore]:
    """Over the whole corpus."""
    return [score for score, _ in _ranked(_whole(controls))]


def tangles(controls: Controls, speech: np.ndarray | None = None, rows: np.ndarray | None = None) -> list[Tangle]:
    """Of the whole corpus. Where speech has scores for some rows, a pair is freed if they beat the control there."""
    whole, found = _whole(controls), dict[tuple[int, int], Tangle]()
    sizes, count = np.bincount(whole.truth), len(whole.columns)
    tries = Counter(confound for confound, _ in controls.scores)
    for confound, scores in controls.scores:
        wins = (np.sign(scores[whole.rows, whole.truth][:, None] - scores) + 1) / 2
        one_way = controls.task.indicators.T @ wins / sizes[:, None]
        accuracy = (one_way + one_way.T) / 2
        is_tangled = _is_tangling(confound, accuracy, sizes, tries[confound] * count * (count - 1) // 2)
        for first, second in np.argwhere(np.triu(is_tangled)).tolist():
            if confound != "recorder" and speech is not None and rows is not None:
                trial = _Trial.among(controls, rows, (first, second))
                if len(trial.columns) == 2 and trial.beats(speech, scores):
                    continue
            names = [controls.varieties[first], controls.varieties[second]]
            tangle = Tangle(varieties=names, confound=confound, accuracy=float(accuracy[first, second]))
            found[first, second] = max(found.get((first, second), tangle), tangle, key=lambda one: one["accuracy"])
    return [found[pair] for pair in sorted(found)]


def judge(controls: Controls, utterances: Iterable[str], scores: np.ndarray, varieties: Sequence[str]) -> Claim:
    """`scores` is [items, varieties], from classifiers that did not hear the item's speaker. Each has an utterance."""
    row = np.array([controls.row_of[utterance] for utterance in utterances])
    columns = [controls.varieties.index(name) for name in varieties]
    speech = np.zeros((len(controls.task.variety), len(controls.varieties)))
    speech[:, columns] = csr_array((np.ones(len(row)), (row, np.arange(len(row)))), (len(speech), len(row))) @ scores
    tested = _Trial.among(controls, np.unique(row), columns)
    names = {controls.varieties[column] for column in tested.columns}
    tangled = [one for one in tangles(controls, speech, tested.rows) if names.issuperset(one["varieties"])]
    kept = _untangled(tested, tangled)
    # Where most varieties are tangled, the others may only have escaped by luck.
    is_hopeless = len(kept) < max(2, len(tested.columns) / 2)
    trial = tested if is_hopeless else _Trial.among(controls, tested.rows, kept)
    ranked, p = _ranked(trial), trial.p_value(speech)
    # The few speakers of a test set may hide what the corpus shows.
    everyone = _Trial.among(controls, _whole(controls).rows, trial.columns)
    overall = {score["confound"]: score for score, _ in _ranked(everyone)}
    for score, _ in ranked:
        score["tracks"] |= overall[score["confound"]]["tracks"]
    tracking = [(score["confound"], control) for score, control in ranked if score["tracks"]]
    chance, obstacles = 1 / len(trial.columns), list[Confound]()
    if is_hopeless and tangled:
        obstacles.append(max(tangled, key=lambda one: one["accuracy"])["confound"])
    speakers = int(trial.unit.max() + 1)
    is_above = p <= SPEECH_LEVEL and speakers >= FEWEST_SPEAKERS
    if (recorder := overall.get("recorder")) and (recorder["tracks"] or is_above):
        obstacles += ["recorder"] * (recorder["accuracy"] >= chance + _OVERWHELMING * (1 - chance))
    if is_above:
        obstacles += [confound for confound, control in tracking if not trial.beats(speech, control)]
    return Claim(
        verdict="confounded" if obstacles else "found" if is_above else "no difference",
        confound=next(iter(obstacles), None),
        varieties=[controls.varieties[column] for column in trial.columns],
        speakers=speakers,
        accuracy=trial.accuracy(speech),
        chance=chance,
        p=p,
        above_chance=is_above,
        controls=[score for score, _ in ranked],
        added=trial.gain(speech, tracking[0][1]) if tracking else None,
        tangles=tangled,
    )


def _is_tangling(confound: Confound, accuracy: np.ndarray, sizes: np.ndarray, tests: int) -> np.ndarray:
    """For each two varieties of these sizes. The best of many small pairs is high by luck, so it must also be clear."""
    error = np.sqrt(1 / sizes + 1 / sizes[:, None]) / 4

    def reaches(share: float, floor: float) -> np.ndarray:
        return (2 * accuracy - 1 >= share - 1e-9) & (ndtr((floor - accuracy) / error) * tests < _TANGLE_LEVEL)

    return reaches(_COMPLETE, 0.5) | (reaches(_OVERWHELMING, _MILD_ACCURACY) & (confound == "recorder"))


def _whole(controls: Controls) -> _Trial:
    return _Trial(controls, np.arange(len(controls.task.variety)), np.arange(len(controls.varieties)))


def _ranked(trial: _Trial) -> list[tuple[ControlScore, np.ndarray]]:
    """Each confound's best try, and the best confound first."""
    best: dict[Confound, tuple[ControlScore, np.ndarray]] = {}
    for confound, scores in sorted(trial.controls.scores, key=lambda one: -trial.accuracy(one[1])):
        if confound not in best:
            p = trial.p_value(scores)
            score = ControlScore(confound=confound, accuracy=trial.accuracy(scores), p=p, tracks=p <= _CONTROL_LEVEL)
            best[confound] = score, scores
    return list(best.values())


def _untangled(trial: _Trial, tangled: Sequence[Tangle]) -> list[int]:
    """The variety in most tangles is set aside, until none is left. Of two alike, the smaller goes."""
    names = [trial.controls.varieties[column] for column in trial.columns]
    size, pairs = dict(zip(names, np.bincount(trial.truth), strict=True)), [one["varieties"] for one in tangled]
    while counts := Counter(name for pair in pairs for name in pair):
        del size[worst := max(counts, key=lambda name: (counts[name], -size[name]))]
        pairs = [pair for pair in pairs if worst not in pair]
    return [column for column, name in zip(trial.columns.tolist(), names, strict=True) if name in size]
