"""Showing the progress, warnings and errors of jobs by following their logs, wherever the jobs run."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from isogloss.errors import IsoglossError
from isogloss.pipeline.launch import ENDED_WELL
from isogloss.runtime.machine import die_with_parent
from isogloss.runtime.progress import INTERVAL_VARIABLE, LINE, Progress

_POLL_SECONDS = 0.3
_TAIL_LINES = 8
_FULL_BELOW_BYTES = 1 << 20


class _Logs:
    def __init__(self, pattern: Path) -> None:
        self._folder, self._names = pattern.parent, pattern.name.replace("JOB", "[0-9]*")
        self._read: dict[Path, int] = {}
        self._shown: set[str] = set()
        self._counts: dict[str, dict[Path, tuple[int, int]]] = {}
        self._bar: Progress | None = None

    def paths(self) -> list[Path]:
        return sorted(self._folder.glob(self._names))

    def follow(self) -> None:
        for path in self.paths():
            with path.open("rb") as log:
                log.seek(self._read.get(path, 0))
                whole_lines = (new := log.read())[: new.rfind(b"\n") + 1]
            self._read[path] = self._read.get(path, 0) + len(whole_lines)
            for line in whole_lines.decode(errors="replace").splitlines():
                if progress := LINE.match(line):
                    self._counts.setdefault(progress["label"], {})[path] = int(progress["done"]), int(progress["total"])
                    self._advance(progress["label"], progress["unit"])
                elif line.startswith(("NOTE: ", "WARNING: ", "ERROR: ")) and line not in self._shown:
                    self._shown.add(line)
                    self.close()
                    print(line, file=sys.stderr)

    def explain_failure(self) -> None:
        """A script that is not ours may fail without an ERROR line."""
        if not any(line.startswith("ERROR: ") for line in self._shown):
            logs = [path.read_text(encoding="utf-8", errors="replace").splitlines() for path in self.paths()]
            for lines in [lines for lines in logs if lines and not lines[-1].startswith(ENDED_WELL)][:1]:
                print(*lines[-_TAIL_LINES:], sep="\n", file=sys.stderr)

    def close(self) -> None:
        if self._bar:
            self._bar.close()
        self._bar = None

    def _advance(self, label: str, unit: str) -> None:
        done, total = map(sum, zip(*self._counts[label].values(), strict=True))
        if not self._bar or (self._bar.label, self._bar.total) != (label, total):
            self.close()
            self._bar = Progress(label, total, unit, done)
        self._bar.advance(done - self._bar.done)


def watch(pattern: Path, command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Run a launcher whose jobs write the logs that `pattern` names, and return its status."""
    logs = _Logs(pattern)
    for earlier in logs.paths():
        earlier.unlink()
    launcher = subprocess.Popen(
        command,
        env={**os.environ, **environment, INTERVAL_VARIABLE: "1"},
        stderr=subprocess.PIPE,
        close_fds=False,
        preexec_fn=die_with_parent,
    )
    while True:
        try:
            # The launcher's verdict is held back, so that it comes after the errors that explain it.
            verdict = launcher.communicate(timeout=_POLL_SECONDS)[1]
            break
        except subprocess.TimeoutExpired:
            logs.follow()
    logs.follow()
    logs.close()
    # On a full disk, libraries fail in their own ways, and the log may not have room to say so.
    if launcher.returncode and shutil.disk_usage(".").free < _FULL_BELOW_BYTES:
        raise IsoglossError(f"the disk of {Path.cwd()} is full. Free some space and run again; finished work is kept.")
    if launcher.returncode:
        logs.explain_failure()
    print(verdict.decode(errors="replace"), end="", file=sys.stderr)
    return launcher.returncode
