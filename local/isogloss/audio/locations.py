"""The bytes behind a value of wav.scp: a file, a command's output, or an entry of an archive."""

import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from isogloss.errors import AudioError
from isogloss.runtime.digests import without_offset

_BLOCK_BYTES = 1 << 20


def is_command(location: str | Path) -> bool:
    """A Path never is."""
    return isinstance(location, str) and location.endswith("|")


def open_location(location: str | Path, stack: ExitStack) -> IO[bytes]:
    """A file that starts with the audio. `stack` closes it."""
    path, offset = without_offset(location) if isinstance(location, str) else (location, None)
    if offset is None and not is_command(location):
        return _open(Path(path), stack)
    copy = stack.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
    if offset is None:
        _run_into(str(location)[:-1], copy)
    else:
        _copy_entry(_open(Path(path), stack), offset, copy)
    return copy


def _open(path: Path, stack: ExitStack) -> IO[bytes]:
    try:
        if path.exists() and not path.is_file():
            raise AudioError(f"cannot open {path}: it is not a plain file")
        return stack.enter_context(path.open("rb", buffering=0))
    except OSError as error:
        raise AudioError(f"cannot open {path}: {error.strerror}") from error


def _run_into(command: str, stream: IO[bytes]) -> None:
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], stdin=subprocess.DEVNULL, stdout=stream, stderr=subprocess.PIPE
    )
    if done.returncode:
        last_words = " ".join(done.stderr.decode(errors="replace").split())[-200:]
        raise AudioError(f"its command failed with status {done.returncode}: {last_words}")


def _copy_entry(ark: IO[bytes], offset: int, copy: IO[bytes]) -> None:
    """Kaldi stores a whole WAV file. ESPnet stores AUDIO, a length and a file of any format."""
    ark.seek(offset)
    head = ark.read(16).ljust(16, b"\0")
    if head.startswith(b"RIFF"):
        skipped, size = 0, 8 + int.from_bytes(head[4:8], "little")
    elif head.startswith(b"AUDIO"):
        skipped, size = 6 + head[5], int.from_bytes(head[6 : 6 + head[5]], "little")
    else:
        raise AudioError(f"no audio starts at byte {offset} of its archive. Write the scp again")
    ark.seek(offset + skipped)
    while block := ark.read(min(size, _BLOCK_BYTES)):
        size -= copy.write(block)
