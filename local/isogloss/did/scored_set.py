"""The test set, and the part of it that shares no speaker or recording with the rest of the corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isogloss.confounds.controls import Controls
from isogloss.confounds.results import Claim
from isogloss.confounds.verdict import judge
from isogloss.data.datadir import DataDir
from isogloss.data.splits import independent_units
from isogloss.data.tables import write_table
from isogloss.did.results import DetCurve, DurationFigures, Figures, PartSize
from isogloss.did.scorer import Scorer
from isogloss.stats.intervals import Comparison


class Part(NamedTuple):
    rows: np.ndarray
    scorer: Scorer
    size: PartSize


class ScoredSet:
    def __init__(self, corpus: DataDir, test: DataDir, varieties: Sequence[str], replicates: int, seed: int) -> None:
        labels, unit_of = test["utt2lang"], independent_units(corpus)
        self.left_out = {
            u: f"nothing was trained for {variety}" for u, variety in labels.items() if variety not in varieties
        }
        self.data = test.subset(labels.keys() - self.left_out.keys())
        self.utterances, self._varieties = self.data.utterances, varieties
        heard = {unit for utterance, unit in unit_of.items() if utterance not in labels}
        self.shared = [utterance for utterance in self.utterances if unit_of[utterance] in heard]
        units = np.array([unit_of[utterance] for utterance in self.utterances])
        truth = np.searchsorted(varieties, [labels[utterance] for utterance in self.utterances])

        def part(rows: np.ndarray) -> Part:
            commonest = 100 * np.bincount(truth[rows]).max() / len(rows)
            size: PartSize = {"utterances": len(rows), "speakers": len(set(units[rows])), "commonest": commonest}
            return Part(rows, Scorer(truth[rows], units[rows], replicates, seed), size)

        self.parts, self.headline = {"all": part(np.arange(len(truth)))}, "all"
        if 0 < len(self.shared) < len(truth):
            self.parts["unshared"] = part(np.flatnonzero([unit not in heard for unit in units]))
            self.headline = "unshared"

    def write(self, out: Path) -> None:
        self.data.write(out / "test")
        write_table(out / "left_out", self.left_out)
        write_table(out / "shared", dict.fromkeys(self.shared, ""))

    def figures(self, scores: np.ndarray, as_given: bool = False) -> dict[str, Figures]:
        return {name: scorer.figures(scores[rows], as_given) for name, (rows, scorer, _) in self.parts.items()}

    def details(self, scores: np.ndarray) -> tuple[dict[str, DurationFigures], list[list[int]], DetCurve]:
        """The figures by duration, the confusion matrix and the DET curve of the headline's part."""
        rows, scorer, _ = self.parts[self.headline]
        durations = self.data.tables.get("utt2dur")
        seconds = np.array([durations[self.utterances[row]] for row in rows] if durations else [], float)
        return scorer.by_duration(scores[rows], seconds), scorer.confusion(scores[rows]), scorer.det(scores[rows])

    def claim(self, scores: np.ndarray, controls: Controls) -> Claim | None:
        unheard = np.isin(self.utterances, self.shared, invert=True)
        utterances = np.array(self.utterances)[unheard].tolist()
        if len({self.data["utt2lang"][utterance] for utterance in utterances}) < 2:
            return None
        return judge(controls, utterances, scores[unheard], self._varieties)

    def compare(self, first: np.ndarray, second: np.ndarray) -> Comparison:
        rows, scorer, _ = self.parts[self.headline]
        return scorer.compare(first[rows], second[rows])
