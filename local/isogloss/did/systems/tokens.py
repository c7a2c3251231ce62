"""What the phonotactic and lexical systems see: tf-idf of sentencepiece units, singly and in pairs."""

import functools
import itertools
from collections.abc import Iterable
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer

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
