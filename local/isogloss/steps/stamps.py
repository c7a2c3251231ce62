"""A stamp lies beside a step's files as .NAME.json. It lists them, and says what they were made from."""

import contextlib
import functools
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict, cast

from isogloss.errors import IsoglossError
from isogloss.runtime.digests import file_digest, size_and_time
from isogloss.runtime.provenance import Provenance, Values
from isogloss.runtime.text import read_json, read_text, write_json, write_text

FORMAT_VERSION = 2
# A larger file that no stamp lists is known by its size and time.
_LARGEST_READ = 32 << 20
# No step writes deeper into its folder than this.
_DEPTH = 6


class Fingerprint(TypedDict):
    settings: Values
    inputs: dict[str, str | None]
    """Digests, by the input's part in the command, such as data/utt2spk. Where it lies plays no part."""
    code: str


class Written(TypedDict):
    stat: list[int] | None
    sha256: str


class Stamp(TypedDict):
    format_version: int
    folder: str
    """Where the files were written. Their scp files hold that path."""
    fingerprint: Fingerprint
    provenance: Provenance
    files: dict[str, Written]


def read_stamp(path: Path) -> Stamp | None:
    """None where no step of that name has ended."""
    if not path.exists():
        return None
    stored = read_json(path)
    if stored.get("format_version") == 1:
        name, settings = path.stem[1:], stored["fingerprint"].get("settings", {})
        made = Provenance(recipe="", synthetic=False, settings={name: settings}, versions={name: stored["versions"]})
        fingerprint, folder = Fingerprint(settings=settings, inputs={}, code=""), str(path.parent.resolve())
        return Stamp(
            format_version=FORMAT_VERSION,
            folder=folder,
            fingerprint=fingerprint,
            provenance=made,
            files=stored["files"],
        )
    if stored.get("format_version") != FORMAT_VERSION:
        raise IsoglossError(f"{path} was written by a newer isogloss. Upgrade, or use another folder.")
    return cast(Stamp, stored)


def stamp_files(folder: Path) -> list[Path]:
    """Other programs' hidden JSON files are passed over."""
    found = []
    for path in folder.glob(".*.json"):
        with contextlib.suppress(OSError), path.open("rb") as stream:
            found += [path] * stream.read(20).startswith(b'{\n "format_version"')
    return sorted(found)


def content_of(path: Path, written: Written | None) -> str | None:
    """The file's digest as it is now, or None if it is absent. One that is as it was written is not read."""
    if not path.is_file():
        return None
    stat = size_and_time(path)
    if written and written["stat"] == stat:
        return written["sha256"]
    return file_digest(path) if written or path.stat().st_size <= _LARGEST_READ else str(stat)


class Origins:
    """Finds the step that wrote a file, from the stamps in the folders above it."""

    def __init__(self) -> None:
        self._stamps = functools.cache(lambda folder: list(filter(None, map(read_stamp, stamp_files(folder)))))

    def __call__(self, path: Path) -> tuple[Stamp, Written] | tuple[None, None]:
        real = Path(os.path.realpath(path))
        for folder in real.parents[:_DEPTH]:
            for stamp in self._stamps(folder):
                if written := stamp["files"].get(str(real).removeprefix(f"{folder}/")):
                    return stamp, written
        return None, None


def relocate(stamp_paths: Iterable[Path], old: str, new: str) -> None:
    """Make outputs that have moved point to their new place, with all that was current still current."""
    stamps = {path: stamp for path in stamp_paths if (stamp := read_stamp(path))}
    renamed: dict[str, str] = {}
    for path, stamp in stamps.items():
        for name, written in stamp["files"].items():
            is_intact = content_of(file := path.parent / name, written) == written["sha256"]
            if name.endswith(".scp") and file.exists():
                write_text(file, read_text(file).replace(f" {old}/", f" {new}/"))
                renamed |= {written["sha256"]: file_digest(file)} if is_intact else {}
            if is_intact:
                written.update(
                    {"stat": size_and_time(file), "sha256": renamed.get(written["sha256"], written["sha256"])}
                )
    for path, stamp in stamps.items():
        inputs = stamp["fingerprint"]["inputs"]
        inputs |= {role: renamed[digest] for role, digest in inputs.items() if digest in renamed}
        write_json(path, with_new_paths(stamp, old, new))


def with_new_paths[T](stored: T, old: str, new: str) -> T:
    """JSON's values, in which each path within `old` lies within `new`."""
    text, before, after = (json.dumps(value) for value in (stored, old, new))
    return cast(T, json.loads(text.replace(f"{before[:-1]}/", f"{after[:-1]}/").replace(before, after)))
