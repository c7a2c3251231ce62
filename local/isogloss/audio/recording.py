"""Reading a recording, a segment at a time, as 16 kHz mono."""

import functools
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import soundfile
import soxr

from isogloss.audio.channels import FRAME_SECONDS, Mixing, frame_levels, mixing_of
from isogloss.audio.decoders import END_TOLERANCE, open_decoder
from isogloss.audio.locations import is_command, open_location
from isogloss.errors import AudioError

SAMPLE_RATE = 16_000
AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".aiff", ".aif", ".aifc", ".w64", ".caf", ".au", ".wv"),
    *(".mp3", ".ogg", ".opus", ".sph", ".m4a", ".aac", ".oga", ".wma", ".amr", ".ac3", ".mka", ".dss", ".3gp"),
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".mpg", ".mpeg", ".mts", ".m2ts", ".flv"),
)
"""Of one recording in several formats, the first is taken."""
SPEAKERS_APART = "its channels hold different speech, and mixing would blend them"
# An MP3 frame borrows bits from earlier ones, so decoding starts this many seconds before the segment.
_MP3_LEAD_IN = 1.0
_BLOCK_SECONDS = 30
_EXCERPTS, _EXCERPT_FRAMES = 40, 8


class Recording:
    """An open audio file, or what a value of wav.scp stands for. A Path is never taken for a command."""

    def __init__(self, location: str | Path) -> None:
        with ExitStack() as stack:
            self._file, is_transcoded, self.promised = open_decoder(open_location(location, stack), stack)
            self.is_slow_to_open = is_transcoded or is_command(location)
            self.rate: int = self._file.samplerate
            self.channels: int = self._file.channels
            self.duration: float = self._file.frames / self.rate
            # libsndfile takes four times as long as numpy to turn 16-bit samples into floats.
            self._dtype = "int16" if self._file.subtype == "PCM_16" else "float32"
            self._position: int | None = 0
            self._resources = stack.pop_all()

    def __enter__(self) -> Recording:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    @property
    def is_slow_to_read(self) -> bool:
        """Whether reading it takes a command, a resampler, a lossy codec or a look at its channels."""
        is_plain = self.rate == SAMPLE_RATE and self.channels == 1 and self._file.format not in ("MP3", "OGG")
        return self.is_slow_to_open or not is_plain

    @functools.cached_property
    def mixing(self) -> Mixing:
        """A long recording is judged by excerpts."""
        if self.channels == 1:
            return Mixing()
        frames, size = self._file.frames, _EXCERPT_FRAMES * max(round(FRAME_SECONDS * self.rate), 1)
        if frames <= _EXCERPTS * size:
            return mixing_of(self._samples(0, frames), self.rate)
        starts = np.linspace(0, frames - size, _EXCERPTS).astype(int).tolist()
        return mixing_of(np.concatenate([self._samples(start, start + size) for start in starts]), self.rate)

    def levels(self) -> np.ndarray:
        """Of each channel, frame by frame."""
        frames, size = self._file.frames, round(_BLOCK_SECONDS / FRAME_SECONDS) * round(FRAME_SECONDS * self.rate)
        blocks = (self._samples(start, min(start + size, frames)) for start in range(0, frames, size))
        return np.concatenate([frame_levels(block, self.rate) for block in blocks])

    def read(self, start: float, end: float, channel: int | None = None) -> np.ndarray:
        """The segment as float32 samples at 16 kHz. Without a channel, it is mixed as `mixing` says."""
        mono = self._mono(round(start * self.rate), round(end * self.rate), channel)
        return mono if self.rate == SAMPLE_RATE else soxr.resample(mono, self.rate, SAMPLE_RATE)

    def blocks(self, channel: int | None) -> Iterator[np.ndarray]:
        """All of it, as `read` would give it, but never held at once."""
        resampler, frames = soxr.ResampleStream(self.rate, SAMPLE_RATE, 1), self._file.frames
        count = -(-frames // (_BLOCK_SECONDS * self.rate))
        for number in range(count):
            mono = self._mono(frames * number // count, frames * (number + 1) // count, channel)
            yield mono if self.rate == SAMPLE_RATE else resampler.resample_chunk(mono, last=number + 1 == count)

    def _mono(self, first: int, last: int, channel: int | None) -> np.ndarray:
        if channel is None:
            if self.mixing.is_apart:
                raise AudioError(f"{SPEAKERS_APART}. Give a data dir with the channel in `segments`, or split the file")
            channel = self.mixing.channel
        if (channel or 0) >= self.channels:
            raise AudioError(f"it has no channel {channel}, counting from 0")
        samples = self._samples(first, last)
        if channel is None and self.channels > 1:
            # Many times faster than a mean along so short an axis.
            return functools.reduce(np.add, samples.T) / np.float32(self.channels)
        return np.ascontiguousarray(samples[:, channel or 0])

    def _samples(self, first: int, last: int) -> np.ndarray:
        position, self._position = self._position, None
        lead = min(first, round(_MP3_LEAD_IN * self.rate)) if self._file.format == "MP3" and position != first else 0
        try:
            if position != first:
                self._file.seek(first - lead)
            frames = self._file.read(last - first + lead, dtype=self._dtype, always_2d=True)[lead:]
        except soundfile.LibsndfileError as error:
            raise AudioError(f"corrupt after {first / self.rate:.2f} s ({error.error_string.rstrip('.')})") from error
        self._position = first + len(frames)
        if len(frames) < last - first - END_TOLERANCE * self.rate or not len(frames):
            raise AudioError(f"truncated: the audio stops before {last / self.rate:.2f} s")
        if frames.dtype == np.int16:
            return np.multiply(frames, np.float32(2**-15))
        if not np.isfinite(frames).all():
            raise AudioError("it holds samples that are not numbers")
        return frames
