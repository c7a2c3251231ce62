"""Errors that users can act on, and how commands show them: without a traceback."""

import gc
import logging
import signal
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

NOTE = logging.INFO + 5
"""The level of what a run shows although nothing is wrong."""
logging.addLevelName(NOTE, "NOTE")
_MOST_SHOWN = 20


class IsoglossError(Exception):
    """The message names the cause and the remedy."""


class AudioError(Exception):
    """Why one recording, or one segment of it, is unusable. The rest of the corpus goes on."""


def raise_problems(problems: Sequence[str]) -> None:
    """Raise one error that lists the problems, if there are any."""
    if problems:
        hidden = len(problems) - _MOST_SHOWN
        raise IsoglossError("\n".join([*problems[:_MOST_SHOWN], *([f"... and {hidden} more"] if hidden > 0 else [])]))


class _LevelOnEachLine(logging.Formatter):
    """So that warnings and errors can be picked out of a job's log, whole."""

    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname}: " if record.levelno > logging.INFO else ""
        return "\n".join(prefix + line for line in record.getMessage().split("\n"))


def run_command(command: Callable[[], int | None]) -> NoReturn:
    """Run a command's body with messages going to stderr, and exit with its status."""
    handler = logging.StreamHandler()
    handler.setFormatter(_LevelOnEachLine())
    log = logging.getLogger("isogloss")
    log.handlers, log.level = [handler], logging.INFO
    try:
        sys.exit(command())
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        sys.exit(128 + signal.SIGPIPE)
    except IsoglossError as error:
        log.error("%s", error)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        log.error("%s%s. Fix that and run the command again.", place, error.strerror or error)
    finally:
        # Else Python takes up to a second to collect torch's objects as it exits.
        gc.freeze()
    sys.exit(1)
