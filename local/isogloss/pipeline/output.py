"""A stage's files: written aside, moved into place when whole, and stamped with what they were made from."""

import contextlib
import logging
import os
import platform
import shutil
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isogloss import __version__
from isogloss.errors import IsoglossError
from isogloss.runtime.digests import digest, file_digest, files_under, size_and_time
from isogloss.runtime.machine import core_count
from isogloss.runtime.text import read_json, write_json

FORMAT_VERSION = 1
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "torch", "espnet", "panphon", "soundfile", "soxr")
log = logging.getLogger(__name__)

type Fingerprint = dict[str, Any]


@dataclass(frozen=True)
class Output:
    """Several stages may share a root. Each replaces or removes only the files in its own stamp."""

    root: Path
    name: str

    @property
    def aside(self) -> Path:
        return self.root / f".partial.{self.name}"

    @property
    def scratch(self) -> Path:
        """Survives a crash, and goes when the stage ends."""
        return self.aside / ".scratch"

    @property
    def _stamp_path(self) -> Path:
        return self.root / f".{self.name}.json"

    def stamp(self) -> dict[str, Any] | None:
        """None until the stage has ended once."""
        if not self._stamp_path.exists():
            return None
        stamp = read_json(self._stamp_path)
        if stamp.get("format_version") != FORMAT_VERSION:
            raise IsoglossError(f"{self._stamp_path} was written by a newer isogloss. Upgrade, or use another folder.")
        return stamp

    def why_due(self, fingerprint: Fingerprint) -> str | None:
        """None if the output is current."""
        if self._was_begun_with(fingerprint):
            return "resuming"
        if not (stamp := self.stamp()):
            return "first run"
        if changed := [part for part in fingerprint if fingerprint[part] != stamp["fingerprint"].get(part)]:
            return f"{' and '.join(changed)} changed"
        if edited := next((name for name, entry in stamp["files"].items() if not self._is_intact(name, entry)), None):
            return f"{edited} was edited or removed"
        return None

    def intact(self) -> Path | None:
        """The root, if it holds a whole output that no one has edited."""
        stamp = self.stamp()
        return self.root if stamp and all(self._is_intact(*file) for file in stamp["files"].items()) else None

    def content(self, names: Iterable[str] | None = None) -> str:
        """A digest of the files as they are now, edits included. Untouched files are not read."""
        files = (self.stamp() or {}).get("files", {})
        return digest({name: self._digest(name, files.get(name)) for name in (files if names is None else names)})

    def begin(self, fingerprint: Fingerprint) -> None:
        """Keeps the scratch of an interrupted run with the same fingerprint, and nothing else."""
        kept = {".scratch", ".fingerprint.json"} if self._was_begun_with(fingerprint) else set()
        if not kept:
            (self.aside / ".fingerprint.json").unlink(missing_ok=True)
        for path in self.aside.iterdir() if self.aside.exists() else ():
            if path.name not in kept:
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        self.scratch.mkdir(parents=True, exist_ok=True)
        write_json(self.aside / ".fingerprint.json", fingerprint)

    def publish(self) -> None:
        paths = {name: self.aside / name for name in files_under(self.aside)}
        with ThreadPoolExecutor(core_count()) as pool:
            digests = dict(zip(paths, pool.map(file_digest, paths.values()), strict=True))
        files = {name: {"stat": size_and_time(path), "sha256": digests[name]} for name, path in paths.items()}
        fingerprint = read_json(self.aside / ".fingerprint.json")
        stamp = {"format_version": FORMAT_VERSION, "fingerprint": fingerprint, "versions": versions(), "files": files}
        write_json(self.aside / ".stamp.json", stamp)
        self.roll_forward()

    def roll_forward(self) -> None:
        """Move a whole output into place. After a crash on the way, calling it again finishes the move."""
        if not (self.aside / ".stamp.json").exists():
            return
        new, old = read_json(self.aside / ".stamp.json")["files"], (self.stamp() or {}).get("files", {})
        backup = self.root / ".backup" / f"{self.name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        waiting = [name for name in new if (self.aside / name).exists()]
        for name in [*(old.keys() - new.keys()), *waiting]:
            self._clear(name, [entry for entry in (old.get(name), new.get(name)) if entry], backup)
        for name in waiting:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            os.replace(self.aside / name, self.root / name)
        (self.aside / ".fingerprint.json").unlink(missing_ok=True)
        os.replace(self.aside / ".stamp.json", self._stamp_path)
        shutil.rmtree(self.aside)
        if backup.exists():
            log.warning("Files that were edited, or that isogloss did not write, were moved to %s", backup)

    def _clear(self, name: str, own_versions: list[Mapping[str, Any]], backup: Path) -> None:
        path = self.root / name
        if any(self._is_intact(name, entry) for entry in own_versions):
            path.unlink()
        elif os.path.lexists(path):
            (backup / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, backup / name)
        with contextlib.suppress(OSError):
            path.parent.rmdir()

    def _was_begun_with(self, fingerprint: Fingerprint) -> bool:
        begun = self.aside / ".fingerprint.json"
        return begun.exists() and read_json(begun) == fingerprint

    def _is_intact(self, name: str, entry: Mapping[str, Any]) -> bool:
        return bool(self._digest(name, entry) == entry["sha256"])

    def _digest(self, name: str, entry: Mapping[str, Any] | None) -> str | None:
        if entry and entry["stat"] == size_and_time(self.root / name):
            return str(entry["sha256"])
        return file_digest(self.root / name) if (self.root / name).is_file() else None


def versions() -> dict[str, str]:
    from importlib.metadata import version

    return {
        "isogloss": __version__,
        "python": platform.python_version(),
        **{name: version(name) for name in _LIBRARIES},
    }
