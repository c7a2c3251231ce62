"""The protocol of Gutscher and Pucher: balanced varieties, a split by utterance, and F1 less a dummy's."""

from typing import NamedTuple

import numpy as np

from isogloss.probe.results import PaperResults
from isogloss.probe.settings import ProbeSettings
from isogloss.probe.targets import GROUPS, Targets
from isogloss.stats.metrics import scores_from_counts


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def split(targets: Targets, test_share: float, seed: int) -> Split:
    """Each variety keeps as many chunks as the smallest has, by random utterances. No utterance is on both sides."""
    generator = np.random.default_rng(seed)
    rank = generator.permutation(targets.utterance.max() + 1)[targets.utterance]
    size, kept, tested = np.bincount(targets.variety).min(), [], []
    for variety in range(targets.variety.max() + 1):
        rows = np.flatnonzero(targets.variety == variety)
        kept.append(rows[np.argsort(rank[rows], kind="stable")][:size])
        # The first utterance always trains, so that no variety is only tested.
        tested.append(np.setdiff1d(rank[kept[-1][size - max(round(test_share * size), 1) :]], rank[kept[-1][:1]]))
    chunks = np.sort(np.concatenate(kept))
    is_test = np.isin(rank[chunks], np.concatenate(tested))
    return Split(chunks[~is_test], chunks[is_test])


def paper_results(
    targets: Targets, parts: Split, neighbours: np.ndarray, settings: ProbeSettings, seed: int
) -> PaperResults:
    """`neighbours` holds the test chunks' own among the training chunks. A feature needs most of their votes."""
    generator = np.random.default_rng(seed)
    instances, tested = (targets.present[rows].sum(0).astype(int) for rows in parts)
    one_sided = np.flatnonzero(np.isin(tested, [0, len(parts.test)]))
    dropped = dict.fromkeys(one_sided, "the test chunks all have it, or all lack it")
    dropped |= {c: f"{instances[c]} training instances" for c in np.flatnonzero(instances < settings.min_instances)}
    columns = np.array([column for column in range(len(instances)) if column not in dropped], int)
    # The dummy has the same neighbours, with the training chunks' targets shuffled.
    shuffled = np.zeros(len(targets.variety), int)
    shuffled[parts.train] = generator.permutation(parts.train)
    truth = targets.truth(parts.test, columns)
    used = _balanced(truth, generator)
    f1, dummy = (
        scores_from_counts((said & truth & used).sum(0), (truth & used).sum(0), (said & used).sum(0)).f1
        for said in (2 * targets.votes(voters, columns) > settings.k for voters in (neighbours, shuffled[neighbours]))
    )
    features = [
        targets.features[column].scored(f1[n] - dummy[n], instances[column]) | {"f1": f1[n], "dummy_f1": dummy[n]}
        for n, column in enumerate(columns)
    ]
    scores = {group: [one["score"] for one in features if one["group"] == group] for group in GROUPS}
    return {
        "train": len(parts.train),
        "test": len(parts.test),
        "min_instances": settings.min_instances,
        "groups": {
            g: {"features": len(s), "mean": float(np.mean(s)), "deviation": float(np.std(s))}
            for g, s in scores.items()
            if s
        },
        "features": features,
        "dropped": [targets.features[column].dropped(dropped[column]) for column in sorted(dropped)],
    }


def _balanced(truth: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """For each feature, all test chunks of the rarer side and as many of the other."""
    order = generator.permutation(len(truth))
    mixed, size = truth[order], np.minimum(truth.sum(0), (~truth).sum(0))
    used = np.empty_like(truth)
    used[order] = np.where(mixed, mixed.cumsum(0, np.int32), (~mixed).cumsum(0, np.int32)) <= size
    return used
