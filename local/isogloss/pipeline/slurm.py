"""Running jobs as a Slurm job array, by Kaldi's convention: [JOB=1:N] LOG COMMAND..."""

import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from isogloss.errors import IsoglossError
from isogloss.pipeline.launch import ENDED_WELL, expand, raise_for_failed
from isogloss.runtime.machine import isogloss_program
from isogloss.runtime.text import read_text

# A job's steps get all its CPUs, and the nodes that wait for a failed one are stopped.
_FOR_SRUN = "export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1} SLURM_KILL_BAD_EXIT=1"


def submit(words: Sequence[str], config: Path, options: Sequence[str], most_at_once: int | None) -> None:
    """Waits for the jobs. `options` go to sbatch after those in `config`. Each task runs the local launcher."""
    if not shutil.which("sbatch"):
        raise IsoglossError("sbatch is not on PATH. Run this on a Slurm login node, or leave out --cmd.")
    jobs, isogloss = expand(words), isogloss_program()
    logs = [Path(job[0]) for job in jobs]
    for log in logs:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.unlink(missing_ok=True)
    # Slurm's own messages, such as a time limit's, join the job's log.
    tasks = [
        f"{n}) exec {shlex.join([isogloss, 'launch', *job])} 2>>{shlex.quote(job[0])} ;;"
        for n, job in enumerate(jobs, 1)
    ]
    script = "\n".join(["#!/bin/sh", _FOR_SRUN, 'case "$SLURM_ARRAY_TASK_ID" in', *tasks, "esac", ""])
    array = f"--array=1-{len(jobs)}" + f"%{most_at_once}" * bool(most_at_once)
    fixed = ["--parsable", "--wait", array, f"--job-name={logs[0].name.partition('.')[0]}", "--output=/dev/null"]
    status = _sbatch([*fixed, *_configured(config), *options], script)
    if status:
        ended_well = [log.exists() and ENDED_WELL in log.read_text(errors="replace") for log in logs]
        raise_for_failed([log for log, well in zip(logs, ended_well, strict=True) if not well] or logs, len(logs))


def _configured(config: Path) -> list[str]:
    options = []
    for number, line in enumerate(read_text(config).split("\n"), start=1):
        if (option := line.strip()).startswith("--"):
            options.append(option)
        elif option and not option.startswith("#"):
            raise IsoglossError(f"{config}:{number}: write one sbatch option a line, such as --partition=gpu.")
    return options


def _sbatch(options: Sequence[str], script: str) -> int:
    """Stopping the run cancels its jobs."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # Through stdbuf, the job's number arrives before the wait rather than after it.
    with subprocess.Popen(["stdbuf", "-oL", "sbatch", *options], text=True, **pipes) as sbatch:  # type: ignore[call-overload]
        sbatch.stdin.write(script)
        sbatch.stdin.close()
        if not (number := sbatch.stdout.readline().strip().partition(";")[0]):
            raise IsoglossError(
                f"Slurm refused the jobs: {' '.join(sbatch.stderr.read().split())}. Correct its options."
            )
        try:
            return int(sbatch.wait())
        except KeyboardInterrupt, SystemExit:
            subprocess.run(["scancel", number])
            sbatch.kill()
            raise
