"""The results of `isogloss fuse` and of `isogloss score`. Figures are in per cent."""

from typing import NotRequired, TypedDict, final

from isogloss.confounds.results import Claim
from isogloss.stats.intervals import Comparison, Estimate

type Figures = dict[str, Estimate]
"""accuracy, eer, min_cavg and actual_cavg."""


class DurationFigures(TypedDict):
    utterances: int
    accuracy: Estimate
    eer: Estimate
    min_cavg: Estimate
    actual_cavg: Estimate


class DetCurve(TypedDict):
    misses: list[float]
    false_alarms: list[float]


class Pair(Comparison):
    first: str
    second: str


class SystemResults(TypedDict):
    """`default` and `paper` are by part of the test set: all, and perhaps unshared."""

    by_duration: dict[str, DurationFigures]
    confusion: list[list[int]]
    det: DetCurve
    default: dict[str, Figures]
    paper: dict[str, Figures] | None
    weights: dict[str, float]
    unscored: int


class Amount(TypedDict):
    utterances: int
    speakers: int
    hours: float | None


class CurvePoint(Amount):
    accuracy: Estimate


class ConditionResults(TypedDict):
    source: Amount
    target: Amount
    held_out: Amount
    systems: dict[str, SystemResults]
    not_run: dict[str, str]
    pairs: list[Pair]
    claim: NotRequired[Claim | None]
    """For the fusion, or the only system. None unless two varieties have test speakers that training lacks."""


class PartSize(TypedDict):
    utterances: int
    speakers: int
    commonest: float


@final
class DidResults(TypedDict):
    varieties: list[str]
    test: dict[str, PartSize]
    headline: str
    shared: int
    left_out: int
    conditions: dict[str, ConditionResults]
    curves: dict[str, dict[str, list[CurvePoint]]]
    simulated_channel: NotRequired[dict[str, float] | None]


class FileScores(TypedDict):
    accuracy: float
    eer: float
    min_cavg: float
    actual_cavg: float
    intervals: dict[str, list[float] | None]
    resampled: str
    """The independent units: speakers, or utterances."""
    thresholded: str
    """What the EER, the minimum Cavg and the DET curve are of: likelihood ratios, or the scores as given."""
    utterances: int
    classes: list[str]
    confusion: list[list[int]]
    det: DetCurve
    by_duration: dict[str, DurationFigures]
    against: Comparison | None


def figures_of(part: DurationFigures) -> Figures:
    return {name: part[name] for name in ("accuracy", "eer", "min_cavg", "actual_cavg")}
