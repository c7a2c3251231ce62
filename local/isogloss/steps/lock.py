"""Locks that let the jobs of one step work in a folder together, and keep any other run of it out."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from isogloss.errors import IsoglossError
from isogloss.runtime.jobs import Job

# The jobs of a run that was just killed need a moment to end.
_PATIENCE_SECONDS = 3
# Byte 0 of the file is the turn. The next so many stand for the work, and each job locks its part of them.
_WORK_BYTES = 1 << 30


class Lock:
    def __init__(self, folder: Path, name: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._file = folder, (folder / f".{name}.lock").open("a")

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """One job at a time begins or ends the step. The others wait."""
        fcntl.lockf(self._file, fcntl.LOCK_EX, 1)
        try:
            yield
        finally:
            fcntl.lockf(self._file, fcntl.LOCK_UN, 1)

    def claim(self, job: Job) -> None:
        """This job's share of the work, in place of any earlier claim. It lasts until the lock is closed."""
        fcntl.lockf(self._file, fcntl.LOCK_UN, _WORK_BYTES, 1)
        start, end = (1 + _WORK_BYTES * number // job.of for number in (job.number - 1, job.number))
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, end - start, start)
            except BlockingIOError, PermissionError:
                if time.monotonic() > deadline:
                    remedy = "Wait for it, or use another folder."
                    raise IsoglossError(f"another run is using {self._folder}. {remedy}") from None
                time.sleep(0.1)
