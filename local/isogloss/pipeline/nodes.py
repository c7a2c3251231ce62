"""Training on several machines, through ESPnet's launcher."""

import contextlib
import io
import logging
import os
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from isogloss.pipeline.submit import launcher_name
from isogloss.runtime.machine import die_with_parent


def launch_on_nodes(launcher: Sequence[str], log: Path, nodes: int, gpus: int, command: Sequence[str]) -> None:
    """ESPnet starts `command` once on each node, and adds the options with which they find one another."""
    from espnet2.bin import launch

    logging.getLogger().addHandler(logging.NullHandler())
    # The nodes meet through a file, so this folder must be on the file system that they share.
    with tempfile.TemporaryDirectory(prefix=".nodes", dir=log.parent) as name:
        folder = Path(name).resolve()
        # ESPnet uses srun for a launcher named slurm.pl, and mpirun for any other. It would not stop either.
        script = folder / {"slurm": "slurm.pl"}.get(launcher_name(launcher), launcher_name(launcher))
        script.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", "-m", __name__, *launcher])} "$@"\n')
        script.chmod(0o700)
        options = {"cmd": shlex.quote(str(script)), "log": log, "ngpu": gpus, "num_nodes": nodes}
        options["init_file_prefix"] = folder / "meeting"
        try:
            with contextlib.redirect_stderr(io.StringIO()):
                launch.main([*(f"--{option}={value}" for option, value in options.items()), "--", *command])
        except RuntimeError:
            # The launcher has said why.
            sys.exit(1)


if __name__ == "__main__":
    # Become a launcher that is stopped when its parent ends.
    die_with_parent()
    os.execvp(sys.argv[1], sys.argv[1:])
