"""The protocol of Guillaume, Wisniewski and Michaud (2023): their Tables 1 to 4 and both controls.

It uses every snippet, silent or not, and its splits ignore speakers.
"""

import operator
from collections.abc import Callable
from typing import cast

import numpy as np

from isogloss.classifier.linear import logistic_regression
from isogloss.classifier.sample import Labels, Sample
from isogloss.encoders.views import View
from isogloss.landscape.results import PaperResults, PaperTable, Similarity
from isogloss.landscape.settings import PaperSettings
from isogloss.runtime.parallel import parallel_map
from isogloss.runtime.progress import Progress
from isogloss.runtime.provenance import Skipped
from isogloss.stats.intervals import Classification
from isogloss.stats.metrics import class_scores, confusion

type Table = PaperTable | Skipped

_NO_GROUPS: Skipped = {"skipped": "it needs lang2group with two groups or more, one of them with several varieties"}


class PaperProtocol:
    def __init__(self, sample: Sample, vectors: np.ndarray, settings: PaperSettings, seed: int) -> None:
        """`vectors` holds the whole store."""
        self._sample, self._vectors, self._settings, self._seed = sample, vectors, settings, seed
        self._everyone = np.arange(len(sample))

    def results(self, view: View, on_default_folds: Classification | None) -> PaperResults:
        variety, group = self._sample.variety, self._sample.group
        experiments: dict[str, Callable[[], Table | Similarity]] = {
            "utterance_split": lambda: self._table(variety, self._draw(self._everyone, variety.codes)),
            "file_split": self._file_split,
            "language": lambda: self._language(group) if group else _NO_GROUPS,
            "unseen_dialect": lambda: self._unseen_dialect(group) if group else _NO_GROUPS,
            "similarity": self._similarity,
            "file_name_control": self._file_name_control,
            "arbitrary_groups_control": lambda: self._arbitrary_groups_control(group) if group else _NO_GROUPS,
        }
        tables = {}
        with Progress("the paper's protocol", len(experiments), "experiments") as progress:
            for name, table in zip(experiments, parallel_map(operator.call, experiments.values()), strict=True):
                tables[name] = table
                progress.advance()
        return cast(PaperResults, view._asdict() | tables | {"on_default_folds": on_default_folds})

    def cross_validate(self, sample: Sample, folds: np.ndarray) -> np.ndarray:
        """The paper's classifier on the default protocol's snippets and folds."""

        def predict(test: np.ndarray) -> np.ndarray:
            return self._predict(sample.rows[~test], sample.variety.codes[~test], sample.rows[test])

        predicted = np.empty(len(sample), int)
        by_fold = parallel_map(predict, [folds == fold for fold in np.unique(folds)])
        predicted[np.argsort(folds, kind="stable")] = np.concatenate(list(by_fold))
        return predicted

    def _file_split(self) -> Table:
        """A file with several varieties goes whole to one side, drawn with its first."""
        sample = self._sample
        first = np.unique(sample.recording.codes, return_index=True)[1]
        return self._table(sample.variety, self._draw(sample.recording.codes, sample.variety.codes[first]))

    def _language(self, group: Labels) -> Table:
        return self._table(group, self._draw(self._everyone, np.zeros(len(self._sample), int)))

    def _unseen_dialect(self, group: Labels) -> Table:
        """Groups of a single variety take no part."""
        variety, generator = self._sample.variety, np.random.default_rng(self._seed)
        members = [np.unique(variety.codes[group.codes == code]) for code in range(len(group.names))]
        unseen = {
            code: generator.choice(group_members)
            for code, group_members in enumerate(members)
            if len(group_members) > 1
        }
        if len(unseen) < 2:
            return {"skipped": "it needs two groups with several varieties each"}
        table = self._table(group, np.isin(variety.codes, list(unseen.values())), np.isin(group.codes, list(unseen)))
        if "skipped" not in table:
            table["unseen"] = {group.names[code]: variety.names[member] for code, member in unseen.items()}
        return table

    def _similarity(self) -> Similarity | Skipped:
        """Row by row: what a classifier that never met the variety takes it for, in per cent."""
        (names, codes), rows = self._sample.variety, self._sample.rows
        if len(names) < 3:
            return {"skipped": "it needs three varieties"}
        guesses = (self._predict(rows[codes != k], codes[codes != k], rows[codes == k]) for k in range(len(names)))
        shares = [100 * np.bincount(guess, minlength=len(names)) / len(guess) for guess in guesses]
        return {"varieties": names, "per_cent": np.array(shares).tolist()}

    def _file_name_control(self) -> Table:
        recording = self._sample.recording
        kept = np.random.default_rng(self._seed).permutation(len(recording.names))[: self._settings.most_recordings]
        table = self._table(recording, self._draw(self._everyone, recording.codes), np.isin(recording.codes, kept))
        if "skipped" in table:
            return {"skipped": "it needs recordings of two snippets or more"}
        return {"macro": table["macro"], "items": table["items"], "recordings": len(table["classes"])}

    def _arbitrary_groups_control(self, group: Labels) -> Table:
        """Groups as large as the true ones, with members dealt at random. A deal that is the truth is redone."""
        variety, generator = self._sample.variety, np.random.default_rng(self._seed)
        true = dealt = group.codes[np.unique(variety.codes, return_index=True)[1]]
        while np.array_equal(dealt[:, None] == dealt, true[:, None] == true):
            dealt = generator.permutation(true)
        names = [" + ".join(np.compress(dealt == code, variety.names)) for code in range(len(group.names))]
        return self._language(Labels(names, dealt[variety.codes]))

    def _draw(self, items: np.ndarray, strata: np.ndarray) -> np.ndarray:
        """Which snippets are tested. `items` gives each snippet's item, and `strata` each item's stratum.

        A stratum of one item stays in training. Any other has an item on each side.
        """
        generator, tested = np.random.default_rng(self._seed), np.zeros(len(strata), bool)
        for stratum in np.split(np.argsort(strata, kind="stable"), np.cumsum(np.bincount(strata))[:-1]):
            count = min(max(round(len(stratum) * self._settings.test_share), 1), len(stratum) - 1)
            tested[generator.permutation(stratum)[:count]] = True
        return tested[items]

    def _table(self, labels: Labels, tested: np.ndarray, used: np.ndarray | bool = True) -> Table:
        train, test, rows = used & ~tested, used & tested, self._sample.rows
        if not test.any() or len(np.unique(labels.codes[train])) < 2:
            return {"skipped": "the corpus has too few files or snippets for this split"}
        predicted = self._predict(rows[train], labels.codes[train], rows[test])
        present, codes = np.unique(np.concatenate([labels.codes[test], predicted]), return_inverse=True)
        matrix = confusion(codes[: len(predicted)], codes[len(predicted) :], len(present))
        scores, in_test = class_scores(matrix)._asdict(), np.flatnonzero(matrix.sum(1))
        return {
            "items": int(test.sum()),
            "classes": {labels.names[present[k]]: {name: row[k] for name, row in scores.items()} for k in in_test},
            "macro": {name: row[in_test].mean() for name, row in scores.items()},
            "untested": [labels.names[k] for k in np.setdiff1d(labels.codes[train], labels.codes[test])],
        }

    def _predict(self, train: np.ndarray, classes: np.ndarray, test: np.ndarray) -> np.ndarray:
        present, compact = np.unique(classes, return_inverse=True)
        classifier = logistic_regression(self._vectors[train], compact, self._settings.c, balanced=False)
        return present[classifier(self._vectors[test]).argmax(1)]
