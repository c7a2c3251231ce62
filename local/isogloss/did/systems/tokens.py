"""What the phonotactic and lexical systems see: tf-idf of sentencepiece units, singly and in pairs."""

import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer

from isogloss.did.conditions import Condition
from isogloss.did.systems.backends import Linear, svm
from isogloss.did.systems.base import Task, Trained
from isogloss.phones.maps import Phones
from isogloss.recognizer.units import Units


class UnitCounts:
    def __init__(self, training: Iterable[str], units: int, of_words: bool) -> None:
        """Units are learnt from the training texts: within words from letters, or else from phones."""
        self._of_words, texts = of_words, list(training)
        runs = {str(n): run for n, run in enumerate(run for text in texts for run in self._runs(text))}
        symbols = len({symbol for run in runs.values() for symbol in run})
        self._encode = functools.lru_cache(1 << 18)(Units(runs, units if units > symbols else 0).encode)
        self._tfidf = TfidfVectorizer(analyzer=self._grams, sublinear_tf=True).fit(texts)

    def __call__(self, texts: Iterable[str]) -> Any:
        return self._tfidf.transform(texts)

    def _runs(self, text: str) -> list[Phones]:
        """No unit reaches across two runs."""
        return [(" ", *word) for word in text.split()] if self._of_words else [tuple(text.split())]

    def _grams(self, text: str) -> list[tuple[int, ...]]:
        units = [unit for run in self._runs(text) for unit in self._encode(run)]
        return [*zip(units), *itertools.pairwise(units)]


def train_on_texts(
    task: Task, condition: Condition, texts: Mapping[str, str], sizes: Sequence[int], of_words: bool
) -> Trained:
    """The held-out speakers choose among the `sizes` of the inventory of units."""
    spoken = {utterance for utterance, text in texts.items() if text}
    condition, scored = task.within(spoken, condition, "words" if of_words else "recognised phones")

    def fit(units: int) -> tuple[float, UnitCounts, Linear]:
        counts = UnitCounts(map(texts.__getitem__, condition.training), units, of_words)
        training, held_out = task.labelled(condition, lambda part: counts(map(texts.__getitem__, part)))
        classifier = svm(training, held_out, task.settings.svm_c)
        return classifier.accuracy(held_out), counts, classifier

    _, counts, classifier = max(map(fit, sizes), key=lambda trial: trial[0])
    return Trained(dict(zip(scored, classifier(counts(map(texts.__getitem__, scored))), strict=True)))
