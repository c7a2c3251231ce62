"""A classifier's accuracy and F1, with intervals that count speakers."""

import numpy as np

from isogloss.stats.bounds import BOTH_ROLES, Rate, effective_count, speaker_rate
from isogloss.stats.intervals import Classification, Estimate, estimate
from isogloss.stats.metrics import confusion, ratio, scores_from_counts


def balancing_weights(truth: np.ndarray) -> np.ndarray:
    """For each item, so that every class counts the same. They sum to 1."""
    sizes = np.bincount(truth)
    return 1 / sizes[truth] / np.count_nonzero(sizes)


def mean_rate(speakers: np.ndarray, values: np.ndarray, weights: np.ndarray | None = None) -> Rate:
    """The mean of items' values from 0 to 1. Speakers are whole numbers."""
    weights = np.ones(len(values)) if weights is None else weights
    return speaker_rate(np.bincount(speakers, values * weights), np.bincount(speakers, weights))


def classification(
    speakers: np.ndarray, truth: np.ndarray, predicted: np.ndarray, names: list[str], cross_validated: bool = False
) -> Classification:
    """Macro-F1, accuracy and each class's figures. The arrays run over items, and hold whole numbers.

    `cross_validated` says that each speaker also trained the classifiers that tested the others.
    """
    roles = BOTH_ROLES if cross_validated else 1
    speakers, right = np.unique(speakers, return_inverse=True)[1], truth == predicted
    present, count = np.unique(truth), int(speakers.max()) + 1
    hits, true, guessed = (
        np.bincount(classes * count + speakers, values, len(names) * count).reshape(-1, count)[present]
        for classes, values in ((truth, right), (truth, None), (predicted, None))
    )
    precision, recall, f1 = scores_from_counts(hits.sum(1), true.sum(1), guessed.sum(1))
    # F1 rises with the hits' share of the items that are, or are taken for, the class. That is a plain rate.
    overlap = speaker_rate(hits, true + guessed - hits).widened(roles)
    has_interval = np.count_nonzero(true, axis=1) > 1
    low, high = (np.where(has_interval, 2 * end / (1 + end), np.nan) for end in (overlap.low(), overlap.high()))
    macro_f1 = _macro_f1(hits, true, guessed, roles) if has_interval.all() else estimate(f1.mean(), np.nan, np.nan)
    return {
        "items": len(truth),
        "macro_f1": macro_f1,
        "accuracy": mean_rate(speakers, right).widened(roles).estimate(),
        # No guesser that ignores the audio can expect a higher macro-F1.
        "chance": 1 / len(present),
        "classes": {
            names[k]: {"precision": precision[n], "recall": recall[n], "f1": estimate(f1[n], low[n], high[n])}
            for n, k in enumerate(present)
        },
        "confusion": confusion(truth, predicted, len(names)).tolist(),
    }


def _macro_f1(hits: np.ndarray, true: np.ndarray, guessed: np.ndarray, roles: int) -> Estimate:
    """From counts of [classes, speakers], by a jackknife of the speakers within their main class.

    With few speakers a class F1 is biased, and more classes do not average that away. So the interval also holds the
    value less its bias.
    """
    parts, wholes, shares = 2 * hits, true + guessed, (true / true.sum(1, keepdims=True))
    value, stratum = ratio(parts.sum(1), wholes.sum(1)).mean(), shares.argmax(0)
    if np.count_nonzero(true, axis=0).max() > 1:
        stratum = np.zeros_like(stratum)
    members = np.eye(len(true))[stratum]
    peers = members.sum(0)[stratum]

    def without_each(counts: np.ndarray) -> np.ndarray:
        """The speaker's peers are scaled up in their place."""
        of_stratum = (counts @ members)[:, stratum]
        return counts.sum(1, keepdims=True) + (of_stratum - peers * counts) / (peers - 1)

    changes = ratio(without_each(parts), without_each(wholes)).mean(0) - value
    factors = (peers - 1) / peers
    rate = Rate(value, factors @ changes**2, effective_count(shares.sum(0))).widened(roles)
    unbiased = rate._replace(value=np.clip(value - factors @ changes, 0, 1))
    return estimate(value, min(rate.low(), unbiased.low()), max(rate.high(), unbiased.high()))
