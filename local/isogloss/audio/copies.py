"""16 kHz copies of the recordings that are dear to read, so that a run decodes each once.

The first job to need a recording makes its copy, and reads from that too. So no result depends on who came first.
"""

import fcntl
import os
from collections.abc import Iterable
from pathlib import Path

import soundfile

from isogloss.audio.recording import SAMPLE_RATE, AudioError, Recording
from isogloss.runtime.digests import audio_state, digest

type Source = tuple[str | Path, int | None]
"""A value of wav.scp, and a channel or the mean of all."""

_folder: Path | None = None


def keep_copies_in(folder: Path | None) -> None:
    """For the rest of this process. Without a folder, each segment is decoded from its source."""
    global _folder
    _folder = folder


def open_source(location: str | Path, channel: int | None) -> tuple[Recording, int | None]:
    """The recording or its copy, and the channel to read from it."""
    if not (copy := _copy_of(location, channel)):
        return Recording(location), channel
    if not copy.exists():
        if not (original := Recording(location)).is_slow_to_read:
            return original, channel
        with original:
            keep(original, location, channel)
    # An empty copy stands for a damaged recording, whose sound segments can still be read one by one.
    return (Recording(copy), None) if copy.stat().st_size else (Recording(location), channel)


def keep(recording: Recording, location: str | Path, channel: int | None) -> None:
    if not (copy := _copy_of(location, channel)) or copy.exists():
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(staging := copy.with_suffix(".partial"), os.O_RDWR | os.O_CREAT, 0o666), "r+b", 0) as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        if copy.exists():
            return
        stream.truncate()
        try:
            with soundfile.SoundFile(
                stream.fileno(), "w", SAMPLE_RATE, 1, "FLOAT", format="RF64", closefd=False
            ) as out:
                for block in recording.blocks(channel):
                    out.write(block)
        except AudioError:
            stream.truncate(0)
        staging.replace(copy)


def forget_all_but(sources: Iterable[Source]) -> None:
    """Deletes the copies of audio that has changed or left the corpus."""
    if _folder and _folder.exists():
        wanted = {_copy_of(*source) for source in set(sources)}
        for path in _folder.glob(f"??/{'[0-9a-f]' * 32}.*"):
            if path.suffix in (".wav", ".partial") and path not in wanted:
                path.unlink()


def _copy_of(location: str | Path, channel: int | None) -> Path | None:
    if not _folder:
        return None
    name = digest([audio_state([str(location)]), channel])[:32]
    return _folder / name[:2] / f"{name}.wav"
