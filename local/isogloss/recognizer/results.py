"""The results.json of `isogloss g2p-sets` and of `isogloss recognize`."""

from typing import NotRequired, TypedDict

from isogloss.phones.results import Lacking
from isogloss.stats.intervals import Estimate

FORMAT_VERSION = 1


class WordCounts(TypedDict):
    known: int
    by_g2p: int
    unknown: int
    lacking: NotRequired[Lacking]


class SetResults(TypedDict):
    format_version: int
    reference_from_standard_corpus: bool
    words: WordCounts
    sets: dict[str, int]
    left_out: dict[str, int]
    """Utterances, by set and reason."""
    skipped: NotRequired[str]


class FoldedErrorRate(TypedDict):
    map: str
    per: Estimate


class ErrorRates(TypedDict):
    utterances: int
    speakers: int
    phones: int
    per: Estimate
    scored: FoldedErrorRate | None
    confusion: list[tuple[str, str, int]]
    """Canonical phone, recognised phone and count."""
    vowels: NotRequired[list[str]]


class RecognitionResults(TypedDict):
    format_version: int
    encoder: str
    test: NotRequired[ErrorRates]
