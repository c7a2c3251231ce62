"""The context that conditions a change: its position in the word, and its neighbours."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtr, xlogy

from isogloss.mismatch.changes import Change

FACTORS = ("position", "before", "after")
# A context must hold this much of the excess, at this many times the excess rate outside it.
_COVERAGE, _CONTRAST = 0.75, 4
# In log-likelihood, for each phone that a context singles out. Position has few values to choose among.
_PRICE = {"position": 0.5, "before": 2.0, "after": 2.0}
# Neighbours that bar fewer of the tokens than this describe an odd word or two, not a context.
_FEWEST_BARRED = {"position": 0.0, "before": 0.1, "after": 0.1}
# Position is the simpler account, and is taken even if a neighbour explains up to this many times as much.
_POSITION_FAVOUR = 2
_LEAST_GAIN = 5
_SIGNIFICANT = 0.001


class Context(NamedTuple):
    values: dict[str, list[int]]
    """By factor, the values under which the change happens. A factor that plays no part is absent."""
    inside: np.ndarray
    """For each site."""


def find_context(change: Change, speaker: np.ndarray, in_variety: np.ndarray, reference: np.ndarray) -> Context:
    """`speaker` gives each site's speaker. `in_variety` and `reference` mark the sites of the two varieties."""
    hit = np.zeros(len(speaker), bool)
    hit[change.hits] = True
    context = Context({}, np.ones(len(hit), bool))
    while True:
        candidates = []
        for factor in (factor for factor in FACTORS if factor not in context.values):
            value, mine = getattr(change.sites, factor), in_variety & context.inside
            gain, values = _best_split(value, hit, mine, reference & context.inside, factor)
            if gain > _LEAST_GAIN and _holds_across_speakers(speaker[mine], hit[mine], np.isin(value[mine], values)):
                candidates.append((gain * (_POSITION_FAVOUR if factor == "position" else 1), factor, values))
        if not candidates:
            return context
        _, factor, values = max(candidates)
        context = Context(
            context.values | {factor: values}, context.inside & np.isin(getattr(change.sites, factor), values)
        )


def _best_split(
    value: np.ndarray, hit: np.ndarray, in_variety: np.ndarray, reference: np.ndarray, factor: str
) -> tuple[float, list[int]]:
    """Values are ranked by how much more often the change happens there than in the reference, and cut once."""
    size = int(value.max()) + 1
    chances, hits, known, errors = (
        np.bincount(value[rows], minlength=size) for rows in (in_variety, in_variety & hit, reference, reference & hit)
    )
    # The recogniser's own errors have their contexts too, which must not pass for the dialect's.
    baseline = (errors + errors.sum() / (known.sum() or 1)) / (known + 1)
    excess = np.maximum(hits - chances * baseline, 0)
    order = np.flatnonzero(chances)
    order = order[np.argsort(-excess[order] / chances[order], kind="stable")]
    if len(order) < 2:
        return 0, []
    inside, total = (excess[order].cumsum()[:-1], chances[order].cumsum()[:-1]), (excess.sum(), chances.sum())
    outside = np.maximum(total[0] - inside[0], 0), total[1] - inside[1]
    named = np.arange(1, len(order))
    gains = _likelihood(*inside) + _likelihood(*outside) - _likelihood(*total)
    gains -= _PRICE[factor] * np.minimum(named, len(order) - named)
    best = int(gains.argmax())
    rate, rest = (side[0][best] / side[1][best] for side in (inside, outside))
    covered, barred = inside[0][best] / (total[0] or 1), outside[1][best] / total[1]
    if covered < _COVERAGE or barred < _FEWEST_BARRED[factor] or rate < _CONTRAST * rest:
        return 0, []
    return float(gains[best]), order[: best + 1].tolist()


def _likelihood(hits: Any, chances: Any) -> np.ndarray:
    misses = np.maximum(chances - hits, 0)
    return xlogy(hits, hits / chances) + xlogy(misses, misses / chances)


def _holds_across_speakers(speaker: np.ndarray, hit: np.ndarray, inside: np.ndarray) -> bool:
    """A paired t-test of each speaker's rate inside the context against their rate outside it."""
    size = int(speaker.max()) + 1
    chances, hits = (
        np.array([np.bincount(speaker[rows & side], minlength=size) for side in (inside, ~inside)])
        for rows in (True, hit)
    )
    both = chances.all(0)
    if both.sum() < 3:
        return False
    differences = np.subtract(*hits[:, both] / chances[:, both])
    error = differences.std(ddof=1) / np.sqrt(len(differences)) + 1e-9
    return bool(stdtr(len(differences) - 1, -differences.mean() / error) < _SIGNIFICANT)
