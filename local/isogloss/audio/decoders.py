"""Opening audio so that its length is that of its samples, whatever the header says.

libsndfile seeks to the sample, so it reads all that it can. FFmpeg decodes the rest into a temporary file for it.
"""

import itertools
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, TYPE_CHECKING, NamedTuple

import numpy as np
import soundfile

from isogloss.errors import AudioError

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

END_TOLERANCE = 0.1
"""Decoders and headers disagree by a few frames about where a file ends."""
# A WAV written to a pipe gives a size near 2^31 or 2^32 in place of the true one.
_UNKNOWN_SIZE = 0x7FFF0000
_LONGEST_SECONDS = 48 * 3600
_MP3_PADDING_FRAMES, _LONGEST_MP3_FRAME_BYTES = 3, 2900
# FFmpeg also knows playlists, which would have it open other files and addresses.
_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,asf,mpeg,mpegts,flv,aac,ac3,amr,mp3,flac,ogg,wav,w64,aiff,caf,wv,dss",
    "protocol_whitelist": "none",
}


class Decoder(NamedTuple):
    file: soundfile.SoundFile
    is_transcoded: bool = False
    promised: float | None = None
    """The seconds that the header gives, if the audio stops sooner."""


class _ForwardFile(soundfile.SoundFile):
    """SoundFile seeks after each read of a seekable file, and in an MP3 that garbles the next frames."""

    def seekable(self) -> bool:
        return False


def open_decoder(stream: IO[bytes], stack: ExitStack) -> Decoder:
    if not (head := os.pread(stream.fileno(), 1024, 0)):
        raise AudioError("empty: it has no bytes")
    if head.startswith(b"NIST_1A") and b"shorten" in head:
        raise AudioError("SPHERE compressed with shorten. In wav.scp, write `sph2pipe -f wav FILE |`")
    try:
        file = stack.enter_context(_sound_file(stream))
        is_transcoded = not _has_true_length(file, stream, head)
    except soundfile.LibsndfileError:
        is_transcoded = True
    if is_transcoded:
        decoded = stack.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        promised, file = _transcode(stream, decoded), stack.enter_context(_sound_file(decoded))
    else:
        promised = _promised_by_wav(file)
    is_cut_off = promised > file.frames / file.samplerate + 2 * END_TOLERANCE
    return Decoder(file, is_transcoded, promised if is_cut_off else None)


def _sound_file(stream: IO[bytes]) -> soundfile.SoundFile:
    stream.seek(0)
    # libsndfile owns the copy: on failure it closes the descriptor whatever it was told.
    return _ForwardFile(os.dup(stream.fileno()))


def _has_true_length(file: soundfile.SoundFile, stream: IO[bytes], head: bytes) -> bool:
    if not 0 < file.frames <= _LONGEST_SECONDS * file.samplerate:
        return False
    if head.startswith(b"RIFF"):
        # A recorder that lost power leaves samples past the header's end. A tag there starts with its name.
        beyond = os.pread(stream.fileno(), 4096, 8 + int.from_bytes(head[4:8], "little"))
        return len(beyond) < 4096 or bool(re.match(rb"\0?(ID3|TAG|[A-Za-z]{3}[A-Za-z0-9 ])", beyond))
    if file.format == "MP3":
        return abs(_mp3_seconds(stream) - file.frames / file.samplerate) < _MP3_PADDING_FRAMES * 1152 / file.samplerate
    if file.format == "FLAC":
        file.seek(file.frames - 1)
        return len(file.read(1)) == 1 and file.seek(0) == 0
    return True


def _promised_by_wav(file: soundfile.SoundFile) -> float:
    """libsndfile shortens a WAV or AIFF whose data stops early, and says so only in its log."""
    if sizes := re.search(r"^ *(?:data|SSND) : (\d+) \(should be ([1-9]\d*)\)", file.extra_info, re.MULTILINE):
        promised, present = map(int, sizes.groups())
        return file.frames / file.samplerate * promised / present * (promised < _UNKNOWN_SIZE)
    return 0


def _container(stream: IO[bytes], form: str | None = None) -> InputContainer:
    import av

    stream.seek(0)
    is_wav = os.pread(stream.fileno(), 4, 8) == b"WAVE"
    return av.open(stream, "r", form, container_options=_OPTIONS | ({"ignore_length": "1"} if is_wav else {}))


def _mp3_seconds(stream: IO[bytes]) -> float:
    """By counting frames. An MP3's header may be missing, or be that of a longer or a shorter file."""
    from av import FFmpegError

    position = stream.tell()
    try:
        with _container(stream, "mp3") as container:
            sound = container.streams.audio[0]
            return float(sum(packet.duration or 0 for packet in container.demux(sound)) * (sound.time_base or 0))
    except FFmpegError:
        return 0
    finally:
        stream.seek(position)


def _transcode(stream: IO[bytes], out: IO[bytes]) -> float:
    """Gives the seconds that the header promises, or 0 where it only guesses."""
    from av import FFmpegError

    try:
        with _container(stream) as container:
            if not (sound := container.streams.best("audio")):
                raise AudioError("it has no sound track")
            _write(_frames(container, sound.index), (container.start_time or 0) / 1e6, out)
            promised = float((sound.duration or 0) * (sound.time_base or 0))
            is_stated = container.format.name.startswith(("mov", "flac"))
            return promised if is_stated or (container.format.name == "mp3" and _has_length_tag(stream)) else 0
    except (FFmpegError, ValueError, OSError, soundfile.LibsndfileError) as error:
        raise AudioError("corrupt, or not audio in a known format") from error


def _has_length_tag(mp3: IO[bytes]) -> bool:
    with _container(mp3, "mp3") as container:
        start = max((next(container.demux(audio=0)).pos or 0) - _LONGEST_MP3_FRAME_BYTES, 0)
    return bool(re.search(b"Xing|Info|VBRI", os.pread(mp3.fileno(), _LONGEST_MP3_FRAME_BYTES, start)))


def _frames(container: InputContainer, track: int) -> Iterator[AudioFrame]:
    """A frame that does not decode is passed over, if that is all: where a file was cut, or two were joined."""
    from av import AudioFrame, InvalidDataError

    lost = 0.0
    for packet in container.demux(container.streams[track]):
        try:
            frames = packet.decode()
        except InvalidDataError:
            lost += float((packet.duration or 0) * (packet.time_base or 0))
            continue
        if frames and lost > END_TOLERANCE:
            raise AudioError(f"corrupt: {lost:.2f} s in the middle do not decode")
        yield from (frame for frame in frames if isinstance(frame, AudioFrame))


def _write(frames: Iterator[AudioFrame], origin: float, out: IO[bytes]) -> None:
    """Sound that starts after the picture gets silence before it, since annotations count from the picture."""
    from av import AudioResampler

    if not (first := next(frames, None)):
        raise AudioError("empty: it holds no samples")
    rate, channels, late = first.rate, first.layout.nb_channels, min((first.time or 0) - origin, 3600)
    with soundfile.SoundFile(out.fileno(), "w", rate, channels, "FLOAT", format="RF64", closefd=False) as file:
        for _ in range(round(100 * late) if late > END_TOLERANCE / 2 else 0):
            file.write(np.zeros((round(rate / 100), channels), np.float32))
        for _, alike in itertools.groupby(itertools.chain([first], frames), lambda one: (one.rate, one.layout.name)):
            resampler = AudioResampler("flt", first.layout, rate, frame_size=rate)
            for frame in itertools.chain(alike, [None]):
                for second in resampler.resample(frame):
                    file.write(second.to_ndarray().reshape(-1, channels))
                if file.frames > _LONGEST_SECONDS * rate:
                    raise AudioError(f"it lasts over {_LONGEST_SECONDS // 3600} hours. Cut it into parts")
