"""The results.json of `isogloss probe`."""

from typing import NotRequired, TypedDict, final

from isogloss.confounds.results import Claim
from isogloss.encoders.checkpoint import EncoderDescription
from isogloss.phones.results import AlignmentResults
from isogloss.runtime.provenance import Skipped
from isogloss.stats.intervals import Estimate


class DroppedFeature(TypedDict):
    group: str
    name: str
    reason: str


class FeatureScore(TypedDict):
    """The default protocol gives the interval and the rates, and the paper's gives the F1s."""

    group: str
    name: str
    score: float
    instances: int
    low: NotRequired[float | None]
    high: NotRequired[float | None]
    hit_rate: NotRequired[float]
    false_alarm_rate: NotRequired[float]
    f1: NotRequired[float]
    dummy_f1: NotRequired[float]


class GroupScore(TypedDict):
    features: int
    score: Estimate
    deviation: float


class SeparatingPhone(TypedDict):
    phone: str
    score: Estimate
    chunks: int


@final
class DefaultResults(TypedDict):
    groups: dict[str, GroupScore]
    features: list[FeatureScore]
    dropped: list[DroppedFeature]
    queries: int
    min_instances: int
    scaled_down: bool
    claim: NotRequired[Claim]
    """On the varieties. If a control stands in the way, they have no scores."""
    separating_phones: NotRequired[dict[str, list[SeparatingPhone]]]


class GroupMean(TypedDict):
    features: int
    mean: float
    deviation: float


@final
class PaperResults(TypedDict):
    train: int
    test: int
    min_instances: int
    groups: dict[str, GroupMean]
    features: list[FeatureScore]
    dropped: list[DroppedFeature]


class MapPoint(TypedDict):
    place: list[float]
    variety: str
    speaker: str
    sex: str


class UtteranceMap(TypedDict):
    title: str
    points: list[MapPoint]


class ProbeResults(TypedDict):
    """The last four come only with a folder of quinphones."""

    view: str
    chunks: int
    k: int
    search_recall: float | None
    default: DefaultResults | Skipped
    paper: PaperResults | Skipped
    layers: dict[str, dict[str, GroupScore]]
    phone_sets: dict[str, list[str]]
    encoder: NotRequired[EncoderDescription]
    views: NotRequired[list[tuple[int, str]]]
    alignment: NotRequired[AlignmentResults]
    maps: NotRequired[list[UtteranceMap]]
