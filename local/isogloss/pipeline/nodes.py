"""Training on several machines, through ESPnet's launcher."""

import contextlib
import io
import logging
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from isogloss.errors import IsoglossError
from isogloss.pipeline.launch import raise_for_failed


def check_launcher(launcher: Sequence[str], nodes: int) -> None:
    if nodes > 1 and (Path(launcher[0]).name in ("run.pl", "ssh.pl") or _own(launcher) == "launch"):
        raise IsoglossError(f"--num-nodes {nodes} needs a scheduler. Add --cmd slurm, or your slurm.pl or queue.pl.")


def launch_on_nodes(launcher: Sequence[str], log: Path, nodes: int, gpus: int, command: Sequence[str]) -> None:
    """ESPnet starts `command` once on each node, and adds the options with which they find one another."""
    from espnet2.bin import launch

    logging.getLogger().addHandler(logging.NullHandler())
    # The nodes meet through a file, so this folder must be on the file system that they share.
    with tempfile.TemporaryDirectory(prefix=".nodes", dir=log.parent) as name:
        folder = Path(name).resolve()
        if _own(launcher) == "slurm":
            # ESPnet uses srun for a launcher of this name, and mpirun for any other.
            (script := folder / "slurm.pl").write_text(f'#!/bin/sh\nexec {shlex.join(launcher)} "$@"\n')
            script.chmod(0o700)
            launcher = [str(script)]
        options = {"cmd": shlex.join(launcher), "log": log, "ngpu": gpus, "num_nodes": nodes}
        options["init_file_prefix"] = folder / "meeting"
        try:
            with contextlib.redirect_stderr(io.StringIO()):
                launch.main([*(f"--{option}={value}" for option, value in options.items()), "--", *command])
        except RuntimeError:
            if not log.exists():
                sys.exit(1)
            raise_for_failed([log], 1)


def _own(launcher: Sequence[str]) -> str | None:
    """Which of isogloss's launchers it is."""
    return launcher[1] if Path(launcher[0]).name == "isogloss" and len(launcher) > 1 else None
