"""What every identifier gives: evidence for each stretch of audio, and an answer from any amount of it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

import numpy as np

from isogloss.audio.segments import AudioSegment

UNKNOWN = "unknown"
NO_SPEECH = "it holds no speech"
SHORTEST_SPEECH_SECONDS = 0.25


class Answer(dict[str, float]):
    """The probability of each variety. For audio that is none of them, these are 0, and `unknown` is 1."""

    def __init__(self, probabilities: Mapping[str, float], reason: str | None = None) -> None:
        super().__init__(probabilities)
        self.variety = max(self, key=self.__getitem__)
        self.reason = reason
        """Why it is unknown."""

    @classmethod
    def unknown(cls, varieties: Iterable[str], reason: str) -> Answer:
        return cls(dict.fromkeys(varieties, 0.0) | {UNKNOWN: 1.0}, reason)


class Evidence(NamedTuple):
    """Of one snippet of speech."""

    scores: np.ndarray
    seconds: float
    strangeness: float = 0


class Identifier(Protocol):
    def weigh(self, segments: Iterable[AudioSegment | str]) -> Iterator[list[Evidence] | str]:
        """For each in turn. A string, given or returned, is the reason why the audio is unusable."""

    def decide(self, evidence: list[Evidence]) -> Answer | str: ...
