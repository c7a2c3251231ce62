"""What results hold of a dictionary's gaps, and the results.json of `isogloss align`."""

from typing import NotRequired, TypedDict


class Lacking(TypedDict):
    share: float
    """Of the running words."""
    commonest: dict[str, int]


def in_words(lacking: Lacking) -> str:
    if not lacking["commonest"]:
        return "The dictionary has every word."
    commonest = ", ".join(f"{word} ({count:,})" for word, count in lacking["commonest"].items())
    share = f"{lacking['share']:.1%}" if lacking["share"] >= 0.001 else "under 0.1%"
    return f"The dictionary lacks {share} of the running words, most often {commonest}."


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
