"""Running jobs on this machine, by Kaldi's convention: [JOB=1:N] LOG COMMAND..."""

import os
import re
import shlex
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from isogloss.errors import IsoglossError
from isogloss.runtime.machine import core_count, die_with_parent

ENDED_WELL = "# Ended (code 0)"
_ARRAY = re.compile(r"(?P<name>\w+)=(?P<first>\d+)(:(?P<last>\d+))?")


def launch(words: Sequence[str], most_at_once: int | None, on_gpus: bool = False) -> None:
    """The jobs share the cores, and wait for one if there are too few. The command runs as given, without a shell."""
    jobs = expand(words)
    at_once = min(len(jobs), most_at_once or len(jobs), len(jobs) if on_gpus else core_count())
    threads = max(1, core_count() // at_once)
    with ThreadPoolExecutor(at_once) as pool:
        statuses = list(pool.map(lambda job: _run(Path(job[0]), job[1:], threads), jobs))
    raise_for_failed([Path(job[0]) for job, status in zip(jobs, statuses, strict=True) if status], len(jobs))


def raise_for_failed(logs: Sequence[Path], jobs: int) -> None:
    if logs:
        which = f"{len(logs)} of {jobs} jobs" if jobs > 1 else "the job"
        raise IsoglossError(f"{which} failed. See {', '.join(os.path.abspath(log) for log in logs[:3])}")


def expand(words: Sequence[str]) -> list[list[str]]:
    """Each job's log and command."""
    array = _ARRAY.fullmatch(words[0]) if words else None
    rest = list(words[1:] if array else words)
    if len(rest) < 2:
        raise IsoglossError("give a log and a command: isogloss launch [JOB=1:N] LOG COMMAND...")
    if not array:
        return [rest]
    numbers = range(int(array["first"]), int(array["last"] or array["first"]) + 1)
    if not numbers or numbers[0] < 1:
        raise IsoglossError(f"{words[0]} names no jobs. Count upwards from 1.")
    if len(numbers) > 1 and array["name"] not in rest[0]:
        raise IsoglossError(f"the jobs would share the log {rest[0]}. Put {array['name']} in its name.")
    return [[word.replace(array["name"], str(number)) for word in rest] for number in numbers]


def _run(log: Path, command: list[str], threads: int) -> int:
    log.parent.mkdir(parents=True, exist_ok=True)
    started = time.time()
    log.write_bytes(b"")
    with log.open("a", encoding="utf-8", buffering=1) as stream:
        stream.write(f"# {shlex.join(command)}\n# Started at {time.ctime()}\n")
        environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
        try:
            # Inherited descriptors stay open: one of them holds the workdir's lock.
            status = subprocess.call(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
                env=environment,
                close_fds=False,
                preexec_fn=die_with_parent,
            )
        except OSError as error:
            stream.write(f"ERROR: cannot start {command[0]}: {error.strerror}. It must exist and be executable.\n")
            status = 127
        if status < 0:
            stream.write(f"ERROR: killed by signal {-status}. If memory ran out, use fewer jobs.\n")
            status = 128 - status
        stream.write(f"# Ended (code {status}) at {time.ctime()}, elapsed time {time.time() - started:.0f} seconds\n")
    return status
