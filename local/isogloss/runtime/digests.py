"""Short summaries of files and values that change whenever they do."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def content_digest(folder: Path) -> str:
    """For scripts and source, which a checkout touches without changing."""
    return digest([(name, file_digest(folder / name)) for name in files_under(folder)])


def stat_digest(paths: Iterable[str | Path]) -> str:
    """For audio, which is too much to read on each run."""
    return digest([(str(path), size_and_time(path)) for path in paths])


def audio_state(locations: Collection[str]) -> str:
    """Of values of wav.scp. Each word of a command may be a file that it reads."""
    words = {word.strip("'\"|") for command in locations if command.endswith("|") for word in command.split()}
    return stat_digest(sorted({*locations, *(word for word in words if Path(word).suffix)}))


def size_and_time(path: str | Path) -> list[int] | None:
    try:
        status = os.stat(path)
    except OSError, ValueError:
        return None
    return [status.st_size, status.st_mtime_ns]


def files_under(folder: Path) -> list[str]:
    """Sorted relative paths, through links, without hidden files and Python's caches."""
    return sorted(_walk(folder, "", set()))


def _walk(folder: str | Path, prefix: str, ancestors: set[str]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in ancestors or not os.access(folder, os.R_OK):
        return
    for entry in os.scandir(folder):
        if entry.name.startswith(".") or entry.name == "__pycache__":
            continue
        if entry.is_dir():
            yield from _walk(entry.path, f"{prefix}{entry.name}/", ancestors | {real})
        else:
            yield prefix + entry.name
