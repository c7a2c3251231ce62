"""The results.json of `isogloss landscape`."""

from typing import NotRequired, TypedDict, final

from isogloss.confounds.results import Claim
from isogloss.encoders.checkpoint import EncoderDescription
from isogloss.runtime.provenance import Skipped
from isogloss.stats.intervals import Classification, Estimate


class ByRecording(Classification):
    mean_confidence: float


class ViewScore(TypedDict):
    layer: int
    pooling: str
    macro_f1: Estimate


class Identification(TypedDict):
    """`disjoint` is what no two folds share: speaker, recording or nothing."""

    varieties: list[str]
    speakers: int
    folds: int
    snippet: Classification
    recording: ByRecording
    group: Classification | None
    chosen: list[dict[str, float]]
    layer_sweep: list[ViewScore]
    disjoint: str | None


class Branch(TypedDict):
    varieties: list[str]
    support: float


class Tree(TypedDict):
    """`linkage` is scipy's, and each of its rows has a branch."""

    linkage: list[list[float]]
    branches: list[Branch]


class PlacedSpeaker(TypedDict):
    speaker: str
    variety: str
    place: list[float]
    recordings: list[str]


class Map(TypedDict):
    shares: list[float]
    varieties: list[list[float]]
    speakers: list[PlacedSpeaker]


class Distances(TypedDict):
    varieties: list[str]
    distance: list[list[float]]
    low: list[list[float | None]]
    high: list[list[float | None]]
    tree: Tree
    map: Map


@final
class PaperTable(TypedDict):
    """Rows hold precision, recall and f1."""

    items: int
    macro: dict[str, float]
    classes: NotRequired[dict[str, dict[str, float]]]
    untested: NotRequired[list[str]]
    unseen: NotRequired[dict[str, str]]
    recordings: NotRequired[int]


@final
class Similarity(TypedDict):
    varieties: list[str]
    per_cent: list[list[float]]


@final
class PaperResults(TypedDict):
    layer: int
    pooling: str
    utterance_split: PaperTable | Skipped
    file_split: PaperTable | Skipped
    language: PaperTable | Skipped
    unseen_dialect: PaperTable | Skipped
    similarity: Similarity | Skipped
    file_name_control: PaperTable | Skipped
    arbitrary_groups_control: PaperTable | Skipped
    on_default_folds: Classification | None


@final
class LandscapeResults(TypedDict):
    encoder: EncoderDescription
    precisions: list[str]
    band: NotRequired[tuple[float, float] | None]
    """What cleaning kept. None if the vectors are of the audio as recorded."""
    snippets: int
    snippets_skipped: int
    shuffled: bool
    varieties_left_out: list[str]
    claim: NotRequired[Claim | None]
    default: Identification | None
    thin_varieties: list[str]
    shared_speakers: Identification | None
    distances: Distances | None
    paper: PaperResults | Skipped
