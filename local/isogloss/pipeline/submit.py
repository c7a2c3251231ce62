"""Running a line of the pipeline through a launcher, if it is due."""

import logging
import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from isogloss.errors import IsoglossError
from isogloss.pipeline.launch import expand
from isogloss.pipeline.line import Line
from isogloss.runtime.machine import core_count, isogloss_program

log = logging.getLogger(__name__)


def find_launcher(command: str, nodes: int = 1) -> list[str]:
    """Without Kaldi, run.pl and slurm.pl mean our own launchers."""
    try:
        program, *arguments = shlex.split(command)
    except ValueError as error:
        raise IsoglossError(f"--cmd {command!r} is empty or has an open quote. Correct it.") from error
    if program != "slurm" and (found := shutil.which(program)):
        launcher = [os.path.abspath(found), *arguments]
    elif ours := {"run.pl": "launch", "slurm.pl": "slurm", "slurm": "slurm"}.get(Path(program).name):
        launcher = [isogloss_program(), ours, *arguments]
    else:
        raise IsoglossError(f"--cmd: {program} is not on PATH. Give its full path.")
    if nodes > 1 and launcher_name(launcher) in ("run.pl", "ssh.pl", "launch"):
        raise IsoglossError(f"--num-nodes {nodes} needs a scheduler. Add --cmd slurm, or your slurm.pl or queue.pl.")
    return launcher


def launcher_name(launcher: Sequence[str]) -> str:
    return launcher[1] if Path(launcher[0]).name == "isogloss" and launcher[1:] else Path(launcher[0]).name


def submit(line: Line, words: Sequence[str], launcher: list[str], gpus: int, all_gpus: int, nodes: int) -> int:
    """Each job gets `gpus` of a node's `all_gpus`. Gives the launcher's status."""
    if not (reason := line.why_due()):
        log.info("%s: up to date", line)
        line.note_if_current()
        return 0
    from isogloss.pipeline.watch import watch

    log.info("%s: running (%s)", line, reason)
    for step in line.steps:
        if step.force:
            step.begin()
    jobs, kind, environment = expand(words), launcher_name(launcher), {}
    at = len(words) - len(jobs[0])
    # A job may not get this PATH.
    program = isogloss_program() if words[at + 1] == "isogloss" else words[at + 1]
    request = ["--gpu", str(gpus)] * bool(gpus)
    if gpus and kind in ("run.pl", "launch"):
        # No scheduler keeps local jobs from crowding the GPUs.
        request += ["--max-jobs-run", str(all_gpus)]
    if kind == "run.pl":
        # Kaldi's starts all jobs at once, and each would take every core.
        environment["OMP_NUM_THREADS"] = str(max(core_count() // len(jobs), 1))
    command = [*launcher, *request, *words[: at + 1], program, *words[at + 2 :]]
    if nodes > 1:
        options = [f"--cmd={shlex.join(launcher)}", f"--gpu={gpus}", f"--num-nodes={nodes}"]
        command = [isogloss_program(), "nodes", *options, jobs[0][0], program, *jobs[0][2:]]
    return watch(Path(words[at]), command, environment)
