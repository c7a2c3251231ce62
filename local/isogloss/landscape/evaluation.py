"""The default protocol's figures, from held-out scores."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.special import softmax

from isogloss.classifier.sample import Labels, Sample, cell_means, cells
from isogloss.classifier.selection import Selection, held_out
from isogloss.data.sheets import write_sheet
from isogloss.landscape.results import Identification
from isogloss.stats.bootstrap import SpeakerBootstrap
from isogloss.stats.classification import classification
from isogloss.stats.intervals import Classification


def classified(sample: Sample, predicted: np.ndarray, truth: Labels | None = None) -> Classification:
    """The figures of cross-validated predictions, by default of the variety."""
    names, codes = truth or sample.variety
    return classification(sample.unit.codes, codes, predicted, names, cross_validated=True)


@dataclass
class Evaluation:
    sample: Sample
    folds: np.ndarray
    selection: Selection
    bootstrap: SpeakerBootstrap

    @cached_property
    def scores(self) -> np.ndarray:
        """[snippets, varieties], without priors, from classifiers neither trained nor chosen on their fold."""
        return held_out([choice.scores for choice in self.selection.by_fold], self.folds)

    @cached_property
    def log_priors(self) -> np.ndarray:
        return np.stack([choice.log_prior for choice in self.selection.by_fold])[self.folds]

    @cached_property
    def probabilities(self) -> np.ndarray:
        return softmax(self.scores + self.log_priors, axis=1)

    @cached_property
    def recordings(self) -> tuple[np.ndarray, np.ndarray]:
        """The first snippet and the probabilities of each recording, or of each speaker's part in a shared one."""
        sample = self.sample
        first, recording = cells(sample.recording, sample.speaker, sample.variety)
        seconds = np.bincount(recording, sample.seconds)
        scales = held_out([choice.length_scale(seconds) for choice in self.selection.by_fold], self.folds[first])
        scores = cell_means(self.scores, recording, sample.seconds)
        return first, softmax(scores * scales[:, None] + self.log_priors[first], axis=1)

    def results(self, disjoint: str | None) -> Identification:
        sample, (first, probabilities) = self.sample, self.recordings
        recording = classified(sample.where(first), probabilities.argmax(1))
        return {
            "varieties": sample.variety.names,
            "speakers": len(sample.speaker.names),
            "folds": len(self.selection.by_fold),
            "snippet": classified(sample, self.probabilities.argmax(1)),
            "recording": {**recording, "mean_confidence": float(probabilities.max(1).mean())},
            "group": self._of_groups(),
            "chosen": [choice.members for choice in self.selection.by_fold],
            "layer_sweep": [
                {"layer": view.layer, "pooling": view.pooling, "macro_f1": classified(sample, predicted)["macro_f1"]}
                for view, predicted in self.selection.sweep.items()
            ],
            "disjoint": disjoint,
        }

    def write_predictions(self, folder: Path) -> None:
        sample = self.sample
        names, everyone = sample.variety.names, np.arange(len(sample))
        levels = {
            "snippet": (sample.snippets, everyone, self.probabilities),
            "recording": (sample.recording.values, *self.recordings),
        }
        for level, (ids, rows, probabilities) in levels.items():
            columns = [ids[rows], sample.speaker.values[rows], self.folds[rows] + 1, sample.variety.values[rows]]
            columns += [np.asarray(names)[probabilities.argmax(1)], *probabilities.T]
            header = [level, "speaker", "fold", "variety", "predicted", *(f"p({name})" for name in names)]
            write_sheet(folder / f"{level}s.tsv", header, zip(*(column.tolist() for column in columns), strict=True))

    def _of_groups(self) -> Classification | None:
        """The group of the predicted variety."""
        if not (group := self.sample.group):
            return None
        group_of = np.zeros(len(self.sample.variety.names), int)
        group_of[self.sample.variety.codes] = group.codes
        return classified(self.sample, group_of[self.probabilities.argmax(1)], group)
