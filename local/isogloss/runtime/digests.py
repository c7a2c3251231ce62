"""Short summaries of files and values that change whenever they do."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def folder_state(folder: Path) -> str:
    """For a corpus, which is too much to read on each run."""
    return digest([(name, size_and_time(f"{folder}/{name}")) for name in files_under(folder)])


def audio_state(locations: Iterable[str]) -> str:
    """Of the files behind values of wav.scp, wherever they lie. Each word of a command may be a file that it reads."""

    def files(location: str) -> list[str]:
        if not location.endswith("|"):
            return [without_offset(location)[0]]
        return [name for word in location.split() if Path(name := word.strip("'\"|")).suffix]

    return digest([size_and_time(name) for location in locations for name in files(location)])


def without_offset(location: str) -> tuple[str, int | None]:
    """Kaldi's `file:123` is the entry that starts at that byte."""
    found = re.fullmatch(r"(.+):([0-9]{1,15})", location)
    return (found[1], int(found[2])) if found else (location, None)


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
