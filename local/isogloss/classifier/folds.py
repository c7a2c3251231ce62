"""Cross-validation folds, and what to do for varieties with too few speakers for them."""

from dataclasses import replace

import numpy as np

from isogloss.classifier.sample import Labels, Sample
from isogloss.data.splits import FEWEST_FOLDS, deal


def speaker_folds(sample: Sample, count: int, seed: int) -> np.ndarray:
    units = sample.unit.values.tolist()
    fold_of = deal(units, sample.variety.values.tolist(), [1] * count, seed)
    return np.array([fold_of[unit] for unit in units])


def is_thin(sample: Sample, folds: np.ndarray) -> np.ndarray:
    """For each snippet, whether its variety is in too few folds for nested validation."""
    pairs = np.unique(np.stack([sample.variety.codes, folds], axis=1), axis=0)
    return (np.bincount(pairs[:, 0]) < FEWEST_FOLDS)[sample.variety.codes]


def spread_thin_varieties(sample: Sample, folds: np.ndarray, count: int) -> tuple[Sample, np.ndarray]:
    """Spread each thin variety over the folds by recording, or else by time.

    Its speakers are then on both sides, so that figures from these folds are not speaker-disjoint.
    """
    thin, folds, units = is_thin(sample, folds), folds.copy(), sample.unit.values.astype(object)
    for variety in np.unique(sample.variety.codes[thin]):
        rows = np.flatnonzero(sample.variety.codes == variety)
        parts = np.unique(sample.recording.codes[rows], return_inverse=True)[1]
        if parts.max() + 1 < FEWEST_FOLDS:
            parts = np.arange(len(rows)) * min(count, len(rows)) // len(rows)
        folds[rows] = parts % count
        units[rows] = [f"{variety} {part}" for part in parts]
    return replace(sample, unit=Labels.of(units.astype(str))), folds


def usable_snippets(sample: Sample, min_speech: float) -> tuple[Sample, dict[str, str]]:
    """The default protocol's snippets, and why each of the others is not."""
    silent = sample.speech < min_speech
    spoken = np.bincount(sample.variety.codes[~silent], minlength=len(sample.variety.names))
    rare = (spoken < FEWEST_FOLDS)[sample.variety.codes]
    reasons = dict.fromkeys(sample.snippets[rare].tolist(), f"its variety has under {FEWEST_FOLDS} snippets of speech")
    for snippet, share in zip(sample.snippets[silent].tolist(), sample.speech[silent], strict=True):
        reasons[snippet] = f"silence: {share:.0%} of it is speech, under landscape.min_speech"
    return sample.where(~silent & ~rare), reasons
