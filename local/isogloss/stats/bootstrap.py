"""Resampling speakers, since one speaker's utterances are not independent."""

import numpy as np
from scipy.sparse import csr_array


class SpeakerBootstrap:
    """Speakers are drawn within their class, so that no replicate loses a class.

    Of n speakers, n - 1 are drawn and scaled up (Rao and Wu): drawing n understates the variance when n is small.
    A class's only speaker would never vary, so with such a class all speakers are drawn together.
    """

    def __init__(self, speakers: np.ndarray, classes: np.ndarray, replicates: int, seed: int) -> None:
        """The arrays run over items, and hold whole numbers. A speaker of several classes is drawn with the rarest."""
        self._speakers = int(speakers.max()) + 1
        pairs = np.unique(np.stack([speakers, classes], axis=1), axis=0)
        rarest_last = pairs[np.argsort(-np.bincount(pairs[:, 1])[pairs[:, 1]], kind="stable")]
        stratum = np.full(self._speakers, -1)
        for speaker, speaker_class in rarest_last:
            stratum[speaker] = speaker_class
        if (np.bincount(stratum[stratum >= 0]) == 1).any():
            stratum = np.minimum(stratum, 0)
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

    def totals(self, by_speaker: np.ndarray) -> np.ndarray:
        """[1 + replicates, column] from [speaker, column]."""
        return (self._weights @ by_speaker.astype(np.float32)).astype(float)
