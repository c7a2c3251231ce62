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
from isogloss.runtime.machine import own_program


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
        # ESPnet uses srun for a launcher named slurm.pl, and mpirun for any other. It would not stop either.
        script = folder / ("slurm.pl" if _own(launcher) == "slurm" else Path(launcher[0]).name)
        script.write_text(f'#!/bin/sh\nexec {shlex.join([own_program(), "step", "tied", *launcher])} "$@"\n')
        script.chmod(0o700)
        options = {"cmd": shlex.quote(str(script)), "log": log, "ngpu": gpus, "num_nodes": nodes}
        options["init_file_prefix"] = folder / "meeting"
        try:
            with contextlib.redirect_stderr(io.StringIO()):
                launch.main([*(f"--{option}={value}" for option, value in options.items()), "--", *command])
        except RuntimeError:
            # The launcher has said why.
            sys.exit(1)


def _own(launcher: Sequence[str]) -> str | None:
    """Which of isogloss's launchers it is."""
    return launcher[1] if Path(launcher[0]).name == "isogloss" and len(launcher) > 1 else None
