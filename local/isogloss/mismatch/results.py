"""The results.json of `isogloss mismatch`."""

from typing import NotRequired, TypedDict

from isogloss.confounds.results import Confound, Tangle
from isogloss.recognizer.results import RecognitionResults, SetResults


class Example(TypedDict):
    """Times count from the recording's start. Only the report adds `clip`."""

    word: str
    word_canonical: str
    word_recognized: str
    speaker: str
    utterance: str
    recording: str
    start: float | None
    end: float | None
    reference: NotRequired[Example | None]
    clip: NotRequired[str]


class PlaceRate(TypedDict):
    latitude: float
    longitude: float
    tokens: int
    rate: float


class FindingRow(TypedDict):
    """A row of findings.tsv."""

    variety: str
    canonical: str
    recognized: str
    position: str
    after: str
    before: str
    rate: float
    reference_rate: float
    excess: float
    excess_low: float
    excess_high: float
    rate_in_context: float
    reference_rate_in_context: float
    hits: int
    tokens: int
    speakers_with: int
    speakers: int
    p_value: float
    q_value: float
    confound: NotRequired[Confound]
    """What explains a change that is withheld."""
    examples: NotRequired[list[Example]]
    places: NotRequired[list[PlaceRate]]


class DefaultResults(TypedDict):
    speakers: dict[str, int]
    thin_varieties: list[str]
    tests: int
    echoes: list[FindingRow]
    withheld: NotRequired[list[FindingRow]]
    tangles: NotRequired[list[Tangle]]
    false_discovery_rate: float
    findings: list[FindingRow]


class PairRate(TypedDict):
    """A pair that is common to all dialects has no variety."""

    variety: NotRequired[str]
    canonical: str
    recognized: str
    rate: float


class ChiSquared(TypedDict):
    count: int
    same: int
    baseline_count: int
    baseline_same: int
    chi_squared: float
    p_value: float
    significant: bool


class PairTest(PairRate, ChiSquared):
    """A row of paper/tests.tsv."""


class Overall(TypedDict):
    tokens: int
    rate: float


class PaperResults(TypedDict):
    phones: str
    mismatch: dict[str, Overall]
    excluded: list[list[str]]
    common: list[PairRate]
    unique: list[PairRate]
    baseline: str
    significant: dict[str, int]


class MismatchResults(TypedDict):
    reference: str
    default: DefaultResults | None
    paper: PaperResults | None
    untested: NotRequired[str]
    g2p: NotRequired[SetResults]
    recognizer: NotRequired[RecognitionResults]
