"""The results.json of `isogloss align`, which the probe passes on."""

from typing import NotRequired, TypedDict


class BoundaryError(TypedDict):
    onsets: int
    mean_ms: float
    median_ms: float
    within_20_ms: float
    within_50_ms: float


class AlignmentResults(TypedDict):
    format_version: int
    source: str
    """labels, mfa or ctc."""
    utterances: int
    boundary_error: NotRequired[BoundaryError | None]
