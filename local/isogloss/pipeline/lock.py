"""One run at a time in a folder."""

import fcntl
import time
from pathlib import Path

from isogloss.errors import IsoglossError

# The jobs of a run that was just killed need a moment to end.
_PATIENCE_SECONDS = 3


def lock(descriptor: int, folder: Path) -> None:
    """The lock lasts until every process that holds the descriptor has ended."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise IsoglossError(f"another run is using {folder}. Wait for it, or use another folder.") from None
            time.sleep(0.1)
