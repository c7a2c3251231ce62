"""How far a snippet lies from the speech that a model was trained on, whatever its variety."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isogloss.classifier.sample import Sample, cell_means, cells
from isogloss.encoders.views import View

# Of the encoder's depth. Earlier layers mind the voice, and later ones the words.
_DEPTH = 2 / 3
_POOLINGS = ("neurons", "mean")
_KNOWN_SHARE, _MARGIN = 0.98, 0.125
# A short clip's vector strays further. This is by how much, for each factor of e that it is too short.
_STRAY = 0.275


class Novelty(NamedTuple):
    view: View
    limit: float
    """The strangeness past which audio is unknown."""


def novelty_view(views: Sequence[View]) -> View:
    wanted = _DEPTH * max(views).layer
    return min(views, key=lambda view: (*(view.pooling != one for one in _POOLINGS), abs(view.layer - wanted)))


def usual_of(vectors: np.ndarray) -> np.ndarray:
    """The centre and the spread."""
    return np.stack([vectors.mean(0), vectors.std(0) + 1e-6])


def strangeness(vectors: np.ndarray, usual: np.ndarray) -> np.ndarray:
    return np.log(np.mean(np.abs(vectors - usual[0]) / usual[1], axis=-1) + 1e-9)


def allowance(seconds: float, usual_seconds: float) -> float:
    return _STRAY * math.log(max(usual_seconds / seconds, 1))


def strangeness_limit(vectors: np.ndarray, sample: Sample, folds: np.ndarray) -> float:
    """From the recordings of held-out speakers."""
    held_out = np.empty(len(sample))
    for tested in (folds == fold for fold in np.unique(folds)):
        held_out[tested] = strangeness(vectors[tested], usual_of(vectors[~tested]))
    by_recording = cell_means(held_out[:, None], cells(sample.recording, sample.speaker)[1], sample.seconds)
    return float(np.quantile(by_recording, _KNOWN_SHARE, method="higher")) + _MARGIN
