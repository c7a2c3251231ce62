"""Intervals that resample speakers, since one speaker's utterances are not independent."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from isogloss.stats.intervals import Classification, Estimate
from isogloss.stats.metrics import confusion, ratio, scores_from_counts

CONFIDENCE = 0.95


def interval(replicates: np.ndarray) -> np.ndarray:
    """[low and high, ...] from [replicates, ...]."""
    return np.quantile(replicates, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)


class SpeakerBootstrap:
    """Speakers are drawn within their class, so that no replicate loses a class.

    Of n speakers, n - 1 are drawn and scaled up (Rao and Wu): drawing n understates the variance when n is small.
    """

    def __init__(self, speakers: np.ndarray, classes: np.ndarray, replicates: int, seed: int) -> None:
        """The arrays run over items, and hold whole numbers. A speaker of several classes is drawn with the rarest."""
        self._speakers = int(speakers.max()) + 1
        pairs = np.unique(np.stack([speakers, classes], axis=1), axis=0)
        rarest_last = pairs[np.argsort(-np.bincount(pairs[:, 1])[pairs[:, 1]], kind="stable")]
        stratum = np.full(self._speakers, -1)
        for speaker, speaker_class in rarest_last:
            stratum[speaker] = speaker_class
        generator = np.random.default_rng(seed)
        # Row 0 is the sample itself.
        self._weights = np.ones((replicates + 1, self._speakers), np.float32)
        for speaker_class in np.unique(stratum[stratum >= 0]):
            members = np.flatnonzero(stratum == speaker_class)
            if (size := len(members)) > 1:
                draws = generator.multinomial(size - 1, np.full(size, 1 / size), replicates)
                self._weights[1:, members] = draws * size / (size - 1)

    def sums(self, speakers: np.ndarray, classes: np.ndarray, count: int, values: np.ndarray) -> np.ndarray:
        """[1 + replicates, class]: the items' values summed by class, first as they are and then resampled."""
        return self._weights @ csr_array((values.astype(float), (speakers, classes)), (self._speakers, count))

    def item_weights(self, speakers: np.ndarray) -> Iterator[np.ndarray]:
        """How many times each item counts, first in the sample and then in each replicate."""
        return (weights[speakers].astype(float) for weights in self._weights)

    def column_sums(self, speakers: np.ndarray, values: np.ndarray) -> np.ndarray:
        """[1 + replicates, column] from [items, column]."""
        owners = csr_array((np.ones(len(speakers), np.float32), (speakers, np.arange(len(speakers)))))
        return (self._weights @ (owners @ values.astype(np.float32))).astype(float)

    def evaluate(
        self, speakers: np.ndarray, truth: np.ndarray, predicted: np.ndarray, names: list[str]
    ) -> Classification:
        """Macro-F1, accuracy and each class's figures, with intervals."""
        counted = ((truth, truth == predicted), (truth, np.ones(len(truth))), (predicted, np.ones(len(truth))))
        hits, true, guessed = (self.sums(speakers, classes, len(names), values) for classes, values in counted)
        precision, recall, f1 = scores_from_counts(hits, true, guessed)
        present = np.flatnonzero(true[0])
        return {
            "items": len(truth),
            "macro_f1": estimate(f1[:, present].mean(1)),
            "accuracy": estimate(ratio(hits.sum(1), true.sum(1))),
            # No guesser that ignores the audio can expect a higher macro-F1.
            "chance": 1 / len(present),
            "classes": {
                names[k]: {"precision": precision[0, k], "recall": recall[0, k], "f1": estimate(f1[:, k])}
                for k in present
            },
            "confusion": confusion(truth, predicted, len(names)).tolist(),
        }


def estimate(values: np.ndarray) -> Estimate:
    """From the sample's value followed by its replicates."""
    low, high = interval(values[1:])
    return {"value": float(values[0]), "low": float(low), "high": float(high)}
