"""Where each utterance lies in its audio."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from isogloss.audio.cleaning import Cleaning
from isogloss.audio.copies import Source, open_source
from isogloss.audio.recording import SAMPLE_RATE, Recording
from isogloss.data.datadir import DataDir
from isogloss.errors import AudioError

# The wav2vec2 family's receptive field, and Whisper's window.
SHORTEST_SAMPLES = 400


class AudioSegment(NamedTuple):
    location: str | Path
    start: float
    end: float
    channel: int | None = None
    speed: float = 1.0
    """Above 1 it is played faster and higher, as a tape would be."""
    copies: Path | None = None
    """Where decoded copies of recordings are kept."""
    cleaning: Cleaning | None = None

    @property
    def seconds(self) -> float:
        return self.cleaning.seconds if self.cleaning else self.end - self.start

    @property
    def source(self) -> Source:
        return Source(self.location, self.channel, self.copies)

    def cut(self, parts: int, seconds: float | None = None) -> list[AudioSegment]:
        """Consecutive parts that last `seconds` each, or share the whole equally."""
        if parts == 1 and not seconds:
            return [self]
        step = seconds or self.seconds / parts
        edges = [self.start + index * step for index in range(parts + 1)]
        return [self._replace(start=edges[index], end=edges[index + 1]) for index in range(parts)]


def known_segments(data: DataDir, copies: Path | None = None) -> dict[str, AudioSegment]:
    """The segments of a data dir that has been surveyed, and so has utt2dur."""
    segments = {}
    for utterance in data.utterances:
        recording, start, end, channel = data.segment(utterance)
        end = end or start + float(data["utt2dur"][utterance])
        segments[utterance] = AudioSegment(data["wav.scp"][recording], start, end, channel, copies=copies)
    return segments


def whole_file(path: Path) -> AudioSegment:
    """Raises AudioError if it is unusable."""
    with Recording(path) as recording:
        if reason := too_short(recording.duration):
            raise AudioError(reason)
        return AudioSegment(path, 0, recording.duration)


def too_short(seconds: float) -> str | None:
    return (
        f"too short: {seconds * 1000:.1f} ms, under 25 ms" if seconds * SAMPLE_RATE < SHORTEST_SAMPLES - 0.5 else None
    )


class SegmentReader:
    """Reads segments, keeping the latest recording open so that a long one is not opened for each."""

    def __init__(self) -> None:
        self._location: str | Path | None = None
        self._by_channel: dict[int | None, tuple[Recording, int | None]] = {}

    def __enter__(self) -> SegmentReader:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._by_channel:
            self._by_channel.popitem()[1][0].close()

    def read(self, segment: AudioSegment) -> np.ndarray:
        if segment.location != self._location:
            self.close()
            self._location = segment.location
        if segment.channel not in self._by_channel:
            self._by_channel[segment.channel] = open_source(segment.source)
        recording, channel = self._by_channel[segment.channel]
        samples = recording.read(segment.start, segment.end, channel)
        if segment.cleaning:
            samples = segment.cleaning(samples)
        if segment.speed != 1:
            samples = soxr.resample(samples, SAMPLE_RATE * segment.speed, SAMPLE_RATE)
        # Rounding to whole samples at two rates can cost the shortest clips a sample or two.
        return np.pad(samples, (0, SHORTEST_SAMPLES - len(samples))) if len(samples) < SHORTEST_SAMPLES else samples

    def read_all(self, segments: Iterable[AudioSegment]) -> list[np.ndarray | str]:
        """The samples of each segment, or the reason why it has none. Files are read in their own order."""
        segments = list(segments)
        clips: dict[AudioSegment, np.ndarray | str] = {}
        for segment in sorted(segments, key=lambda segment: (str(segment.location), segment.start)):
            try:
                clips[segment] = self.read(segment)
            except AudioError as error:
                clips[segment] = str(error)
        return [clips[segment] for segment in segments]
