"""Distances between varieties, from held-out scores.

Let M[a, b] be the mean score for variety b of the speakers of a. Then M[a, a] - M[a, b] - M[b, a] + M[b, b] is the
evidence, in nats, that a snippet of each gives for its own variety over the other. For a linear classifier it is a
squared Mahalanobis distance. As the speakers are held out, it is near 0 for varieties that do not differ,
however few speakers they have.
"""

import numpy as np

from isogloss.classifier.sample import cell_means, cells
from isogloss.landscape.evaluation import Evaluation
from isogloss.landscape.results import Distances, PlacedSpeaker
from isogloss.landscape.tree import cluster
from isogloss.stats.bootstrap import interval

_MOST_NAMED = 3


def measure(evaluation: Evaluation) -> Distances:
    sample, names = evaluation.sample, evaluation.sample.variety.names
    first, cell = cells(sample.speaker, sample.unit, sample.variety)
    # Each fold's classifier has its own offsets, which would pass for a difference where a variety misses a fold.
    offsets = np.array([choice.bias for choice in evaluation.selection.by_fold])
    by_speaker = cell_means(evaluation.scores - offsets[evaluation.folds], cell, sample.seconds)
    units, varieties = sample.unit.codes[first], sample.variety.codes[first]
    counts, *sums = (
        evaluation.bootstrap.sums(units, varieties, len(names), column)
        for column in (np.ones(len(first)), *by_speaker.T)
    )
    means = np.stack(sums, axis=2)[counts.all(1)] / counts[counts.all(1)][:, :, None]
    # Each speaker trains classifiers as well as testing them. Resampling the tests shows half of their influence.
    means[1:] = means[0] + 2 * (means[1:] - means[0])
    diagonal = np.diagonal(means, axis1=1, axis2=2)
    distances = np.sqrt(np.maximum(diagonal[:, :, None] + diagonal[:, None, :] - (means + means.transpose(0, 2, 1)), 0))
    low, high = interval(distances[1:])
    places, speaker_places, shares = _project(means[0], by_speaker)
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
