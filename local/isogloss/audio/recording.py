"""Decoding audio files and wav.scp commands, a segment at a time, to 16 kHz mono."""

import functools
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
import soundfile
import soxr

SAMPLE_RATE = 16_000
AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".sph")
# An MP3 frame borrows bits from earlier ones, so decoding starts this many seconds before the segment.
_MP3_LEAD_IN = 1.0
# A WAV written to a pipe gives a size near 2^31 or 2^32 in place of the true one.
_UNKNOWN_SIZE = 0x7FFF0000
# Decoders and headers disagree by a few frames about where a file ends.
_END_TOLERANCE = 0.1
_BLOCK_SECONDS = 30


class AudioError(Exception):
    """Why one recording, or one segment of it, is unusable. The rest of the corpus goes on."""


class _ForwardFile(soundfile.SoundFile):
    """SoundFile seeks after each read of a seekable file, and in an MP3 that garbles the next frames."""

    def seekable(self) -> bool:
        return False


class Recording:
    """An open audio file, or the output of a wav.scp command. A Path is never taken for a command."""

    def __init__(self, location: str | Path) -> None:
        with ExitStack() as stack:
            self.is_command = isinstance(location, str) and location.endswith("|")
            if self.is_command:
                stream: IO[bytes] = stack.enter_context(tempfile.TemporaryFile())
                _run_into(str(location)[:-1], stream)
            else:
                stream = stack.enter_context(_open(Path(location)))
            self._file = stack.enter_context(_decoder(stream))
            self.rate: int = self._file.samplerate
            self.duration: float = self._file.frames / self.rate
            # libsndfile takes four times as long as numpy to turn 16-bit samples into floats.
            self._dtype = "int16" if self._file.subtype == "PCM_16" else "float32"
            self._position: int | None = 0
            self._check_length()
            self._resources = stack.pop_all()

    def __enter__(self) -> Recording:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    @property
    def is_slow_to_read(self) -> bool:
        """Whether reading it takes a command, a resampler or a lossy codec."""
        return self.is_command or self.rate != SAMPLE_RATE or self._file.format in ("MP3", "OGG")

    def read(self, start: float, end: float, channel: int | None = None) -> np.ndarray:
        """The segment as float32 samples at 16 kHz: one channel, or the mean of all."""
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
        if (channel or 0) >= self._file.channels:
            raise AudioError(f"it has no channel {channel}")
        frames = self._frames(first, last)
        if len(frames) < last - first - _END_TOLERANCE * self.rate or not len(frames):
            raise AudioError(f"truncated: its header promises {self.duration:.2f} s, but the audio stops sooner")
        if frames.dtype == np.int16:
            frames = np.multiply(frames, np.float32(2**-15))
        elif not np.isfinite(frames).all():
            raise AudioError("it holds samples that are not numbers")
        if channel is None and self._file.channels > 1:
            # Many times faster than a mean along so short an axis.
            return functools.reduce(np.add, frames.T) / np.float32(self._file.channels)
        return np.ascontiguousarray(frames[:, channel or 0])

    def _frames(self, first: int, last: int) -> np.ndarray:
        position, self._position = self._position, None
        lead = min(first, round(_MP3_LEAD_IN * self.rate)) if self._file.format == "MP3" and position != first else 0
        try:
            if position != first:
                self._file.seek(first - lead)
            frames = self._file.read(last - first + lead, dtype=self._dtype, always_2d=True)[lead:]
        except soundfile.LibsndfileError as error:
            raise AudioError(f"corrupt after {first / self.rate:.2f} s ({error.error_string.rstrip('.')})") from error
        self._position = first + len(frames)
        return frames

    def _check_length(self) -> None:
        if not self._file.frames:
            raise AudioError("empty: it holds no samples")
        if self.duration > 1e7:
            raise AudioError("its header gives no length. Convert it to WAV")
        # libsndfile quietly shortens a WAV whose data stops early, and says so only in its log.
        if sizes := re.search(r"^data : (\d+) \(should be (\d+)\)", self._file.extra_info, re.MULTILINE):
            promised, present = map(int, sizes.groups())
            if promised < _UNKNOWN_SIZE and (promised / present - 1) * self.duration > _END_TOLERANCE:
                raise AudioError(f"truncated: it holds {present} of the {promised} bytes that its header promises")


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb", buffering=0)
    except OSError as error:
        raise AudioError(f"cannot open {path}: {error.strerror}") from error


def _run_into(command: str, stream: IO[bytes]) -> None:
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], stdin=subprocess.DEVNULL, stdout=stream, stderr=subprocess.PIPE
    )
    if done.returncode:
        last_words = " ".join(done.stderr.decode(errors="replace").split())[-200:]
        raise AudioError(f"its command failed with status {done.returncode}: {last_words}")


def _decoder(stream: IO[bytes]) -> soundfile.SoundFile:
    stream.seek(0)
    head = stream.read(1024)
    if not head:
        raise AudioError("empty: it has no bytes")
    if head.startswith(b"NIST_1A") and b"shorten" in head:
        raise AudioError("SPHERE compressed with shorten. In wav.scp, write `sph2pipe -f wav FILE |`")
    os.lseek(stream.fileno(), 0, os.SEEK_SET)
    try:
        # libsndfile owns the copy: on failure it closes the descriptor whatever it was told.
        return _ForwardFile(os.dup(stream.fileno()))
    except soundfile.LibsndfileError as error:
        raise AudioError("corrupt, or not WAV, FLAC, MP3, OGG or SPHERE audio") from error
