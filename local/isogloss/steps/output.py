"""A step's files: written into a hidden folder, moved into place when all are whole, and stamped."""

import contextlib
import logging
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from isogloss.runtime.digests import file_digest, files_under, size_and_time
from isogloss.runtime.machine import core_count
from isogloss.runtime.provenance import Provenance
from isogloss.runtime.text import read_json, write_json
from isogloss.steps.stamps import FORMAT_VERSION, Fingerprint, Stamp, Written, content_of, read_stamp, relocate

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Output:
    """Several steps may share a folder. Each replaces or removes only the files in its stamp."""

    folder: Path
    name: str

    @property
    def staging(self) -> Path:
        return self.folder / f".partial.{self.name}"

    @property
    def scratch(self) -> Path:
        """Survives a crash, and goes when the step ends."""
        return self.staging / ".scratch"

    @property
    def stamp_path(self) -> Path:
        return self.folder / f".{self.name}.json"

    @property
    def is_half_published(self) -> bool:
        return (self.staging / ".stamp").exists()

    @property
    def is_forced(self) -> bool:
        return (self.scratch / "forced").exists()

    def stamp(self) -> Stamp | None:
        return read_stamp(self.stamp_path)

    def why_due(self, fingerprint: Fingerprint) -> str | None:
        """None if the output is current."""
        if self.is_half_published or self.was_begun_with(fingerprint):
            return "resuming"
        if not (stamp := self.stamp()):
            return "first run"
        if stamp["folder"] != str(self.folder.resolve()):
            return "it has moved"
        if not stamp["fingerprint"]["code"]:
            return "an earlier release made it"
        before = dict(stamp["fingerprint"])
        if changed := [part for part, now in fingerprint.items() if now != before[part]]:
            return f"{' and '.join(changed)} changed"
        return (edited := self._first_edited(stamp)) and f"{edited} was edited or removed"

    def reusable(self) -> Path | None:
        """The folder, if it holds a whole output that no one has edited, and the work is not to be redone by force."""
        stamp = self.stamp()
        return self.folder if stamp and not self.is_forced and not self._first_edited(stamp) else None

    def was_begun_with(self, fingerprint: Fingerprint) -> bool:
        begun = self.staging / ".begun"
        return begun.exists() and read_json(begun) == {"folder": str(self.folder.resolve()), **fingerprint}

    def begin(self, fingerprint: Fingerprint, forced: bool = False) -> None:
        """Throws away any unfinished work."""
        (self.staging / ".begun").unlink(missing_ok=True)
        shutil.rmtree(self.staging, ignore_errors=True)
        self.scratch.mkdir(parents=True)
        if forced:
            (self.scratch / "forced").touch()
        write_json(self.staging / ".begun", {"folder": str(self.folder.resolve()), **fingerprint})

    def clear_staging(self) -> None:
        """Of the files that an interrupted run had written. Its scratch stays."""
        for path in self.staging.glob("[!.]*"):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def publish(self, fingerprint: Fingerprint, provenance: Provenance) -> None:
        paths = {name: self.staging / name for name in files_under(self.staging)}
        with ThreadPoolExecutor(core_count()) as pool:
            digests = dict(zip(paths, pool.map(file_digest, paths.values()), strict=True))
        stamp = Stamp(
            format_version=FORMAT_VERSION,
            folder=str(self.folder.resolve()),
            fingerprint=fingerprint,
            provenance=provenance,
            files={name: Written(stat=size_and_time(path), sha256=digests[name]) for name, path in paths.items()},
        )
        write_json(self.staging / ".stamp", stamp)
        self.settle()

    def settle(self) -> None:
        """Finish moving a whole output into place, even after a crash on the way, and follow a moved folder."""
        if waiting := read_stamp(self.staging / ".stamp"):
            self._move_into_place(waiting["files"])
        if (stamp := self.stamp()) and stamp["folder"] != (here := str(self.folder.resolve())):
            relocate([self.stamp_path], stamp["folder"], here)

    def _move_into_place(self, new: dict[str, Written]) -> None:
        old = stamp["files"] if (stamp := self.stamp()) else {}
        backup = self.folder / ".backup" / f"{self.name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        waiting = [name for name in new if (self.staging / name).exists()]
        for name in [*(old.keys() - new.keys()), *waiting]:
            self._clear(name, [files[name] for files in (old, new) if name in files], backup)
        for name in waiting:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            os.replace(self.staging / name, self.folder / name)
        (self.staging / ".begun").unlink(missing_ok=True)
        os.replace(self.staging / ".stamp", self.stamp_path)
        shutil.rmtree(self.staging)
        if backup.exists():
            log.warning("Files that were edited, or that this step did not write, were moved to %s", backup)

    def _clear(self, name: str, as_written: list[Written], backup: Path) -> None:
        path = self.folder / name
        if any(self._is_intact(name, written) for written in as_written):
            path.unlink()
        elif os.path.lexists(path):
            (backup / name).parent.mkdir(parents=True, exist_ok=True)
            path.move(backup / name)
        for parent in Path(name).parents[:-1]:
            with contextlib.suppress(OSError):
                (self.folder / parent).rmdir()

    def _first_edited(self, stamp: Stamp) -> str | None:
        return next((name for name, written in stamp["files"].items() if not self._is_intact(name, written)), None)

    def _is_intact(self, name: str, written: Written) -> bool:
        return content_of(self.folder / name, written) == written["sha256"]
