"""16 kHz copies of the recordings that are slow to read, so that a run decodes each once.

The first job to need a recording makes its copy, and reads from that too. So no result depends on who came first.
"""

import fcntl
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import soundfile

from isogloss.audio.recording import SAMPLE_RATE, Recording
from isogloss.errors import AudioError
from isogloss.runtime.digests import audio_state, digest

# A copy that was mixed by other rules must not be taken for a current one.
_VERSION = 2


class Source(NamedTuple):
    location: str | Path
    """A value of wav.scp."""
    channel: int | None
    """None mixes them, as far as that is safe."""
    copies: Path | None
    """The folder of copies. Without one, each segment is decoded from the recording."""

    @property
    def copy(self) -> Path | None:
        if not self.copies:
            return None
        name = digest([str(self.location), audio_state([str(self.location)]), self.channel, _VERSION])[:32]
        return self.copies / name[:2] / f"{name}.wav"


def open_source(source: Source) -> tuple[Recording, int | None]:
    """The recording or its copy, and the channel to read from it."""
    if not (copy := source.copy):
        return Recording(source.location), source.channel
    if not copy.exists():
        if not (original := Recording(source.location)).is_slow_to_read:
            return original, source.channel
        with original:
            keep(original, source.channel, copy)
    # An empty copy stands for a damaged recording, whose sound segments can still be read one by one.
    return (Recording(copy), None) if copy.stat().st_size else (Recording(source.location), source.channel)


def keep(recording: Recording, channel: int | None, copy: Path) -> None:
    if copy.exists():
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


def forget_all_but(sources: Iterable[Source], copies: Path) -> None:
    """Deletes the copies of audio that has changed or left the corpus."""
    wanted = {source.copy for source in set(sources)}
    for path in copies.glob(f"??/{'[0-9a-f]' * 32}.*"):
        if path.suffix in (".wav", ".partial") and path not in wanted:
            path.unlink()
