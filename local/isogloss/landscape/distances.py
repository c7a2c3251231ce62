"""Distances between varieties, from held-out scores.

Let M[a, b] be the mean score for variety b of the speakers of a. Then M[a, a] - M[a, b] - M[b, a] + M[b, b] is the
evidence, in nats, that a snippet of each gives for its own variety over the other. For a linear classifier it is a
squared Mahalanobis distance. As the speakers are held out, it is near 0 for varieties that do not differ,
however few speakers they have.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from isogloss.classifier.sample import cell_means, cells
from isogloss.landscape.evaluation import Evaluation
from isogloss.landscape.results import Distances, PlacedSpeaker
from isogloss.landscape.tree import cluster
from isogloss.stats.bootstrap import SpeakerBootstrap
from isogloss.stats.bounds import TAIL, student_factor

_MOST_NAMED = 3


class Measured(NamedTuple):
    means: np.ndarray
    """M."""
    distances: np.ndarray
    """The sample's matrix, then its replicates."""
    low: np.ndarray
    """NaN where there is no interval."""
    high: np.ndarray


def resample(scores: np.ndarray, units: np.ndarray, varieties: np.ndarray, bootstrap: SpeakerBootstrap) -> Measured:
    """From each speaker's mean held-out scores."""
    count, sizes = scores.shape[1], np.bincount(varieties)
    means = cell_means(scores, varieties, np.ones(len(scores)))
    centred = scores - means[varieties]
    parts = (centred[np.arange(len(scores)), varieties, None] - centred) / sizes[varieties, None]
    changes = np.stack([bootstrap.sums(units, varieties, count, column) for column in parts.T], axis=2)
    speakers = np.bincount(np.unique([units, varieties], axis=1)[1])
    # Each speaker trains classifiers as well as testing them. Resampling the tests shows half of their influence.
    changes *= 2 * student_factor(speakers)[:, None]
    halves = np.diag(means)[:, None] - means + changes
    squares = halves + halves.transpose(0, 2, 1)
    margin = -ndtri(TAIL) * squares[1:].std(0)
    low, high = np.sqrt(np.maximum([squares[0] - margin, squares[0] + margin], 0))
    # A classifier that finds nothing has flat scores. That rules out no distance that so few speakers could hide.
    high = np.hypot(high, ndtri(TAIL) * np.sqrt(1 / speakers + 1 / speakers[:, None]) * (1 - np.eye(count)))
    lacking = (speakers < 2) | (speakers[:, None] < 2)
    return Measured(means, np.sqrt(np.maximum(squares, 0)), *np.where(lacking, np.nan, [low, high]))


def measure(evaluation: Evaluation) -> Distances:
    sample, names = evaluation.sample, evaluation.sample.variety.names
    first, cell = cells(sample.speaker, sample.unit, sample.variety)
    # Each fold's classifier has its own offsets, which would pass for a difference where a variety misses a fold.
    offsets = np.array([choice.bias for choice in evaluation.selection.by_fold])
    by_speaker = cell_means(evaluation.scores - offsets[evaluation.folds], cell, sample.seconds)
    units, varieties = sample.unit.codes[first], sample.variety.codes[first]
    means, distances, *ends = resample(by_speaker, units, varieties, evaluation.bootstrap)
    # A speaker who was split over the folds says nothing of how speakers differ.
    whole_first, whole = cells(sample.speaker, sample.variety)
    split = sample.variety.codes[whole_first[np.bincount(whole[first]) > 1]]
    for end in ends:
        end[split] = end[:, split] = np.nan
    low, high = (np.where(np.isnan(end), np.array(None), end) for end in ends)
    places, speaker_places, shares = _project(means, by_speaker)
    recordings: list[list[str]] = [[] for _ in first]
    for its_cell, recording in np.unique(np.column_stack([cell, sample.recording.codes]), axis=0):
        recordings[its_cell].append(sample.recording.names[recording])
    speakers: list[PlacedSpeaker] = [
        {"speaker": speaker, "variety": names[k], "place": place, "recordings": heard[:_MOST_NAMED]}
        for speaker, k, place, heard in zip(
            sample.speaker.values[first].tolist(), varieties, speaker_places.tolist(), recordings, strict=True
        )
    ]
    return {
        "varieties": names,
        "distance": distances[0].tolist(),
        "low": low.tolist(),
        "high": high.tolist(),
        "tree": cluster(distances, names),
        "map": {
            "shares": shares.tolist(),
            "varieties": places.tolist(),
            "speakers": speakers,
        },
    }


def _project(means: np.ndarray, by_speaker: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Classical scaling to two axes: the varieties' places, the speakers' places, and each axis's share."""
    centring = np.eye(len(means)) - 1 / len(means)
    strengths, axes = np.linalg.eigh(centring @ (means + means.T) @ centring / 2)
    strengths, axes = np.maximum(strengths[::-1], 0), axes[:, ::-1][:, :2]
    axes = axes * np.sign(axes[np.abs(axes).argmax(0), [0, 1]])
    lengths = np.sqrt(strengths[:2]) * (strengths[:2] > 1e-9 * strengths[0])
    onto_axes = np.divide(centring @ axes, lengths, out=np.zeros_like(axes), where=lengths > 0)
    return axes * lengths, (by_speaker - means.mean(0)) @ onto_axes, lengths**2 / (strengths.sum() or 1)
