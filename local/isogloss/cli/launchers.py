"""`isogloss launch`, `slurm` and `nodes`: job launchers with the options of Kaldi's."""

from argparse import REMAINDER, SUPPRESS, Namespace
from pathlib import Path

from isogloss import ROOT
from isogloss.cli.arguments import Commands, add_command
from isogloss.steps.arguments import whole_number


def add_commands(commands: Commands) -> None:
    for name, handler in {"launch": _launch, "slurm": _slurm}.items():
        parser = add_command(commands, name, handler)
        parser.add_argument("--max-jobs-run", type=whole_number(1), metavar="N")
        parser.add_argument("--gpu", type=whole_number(0), default=0, metavar="N", help="for each job")
        parser.add_argument("--mem", metavar="4G", help="for each job on Slurm")
        parser.add_argument("--num-threads", type=whole_number(1), metavar="N", help="for each job on Slurm")
        parser.add_argument(
            "--num-nodes", "--num_nodes", type=whole_number(1), metavar="N", help="for each job on Slurm"
        )
        # ESPnet's launcher always asks for one thread a GPU, which must not override the user's own figure.
        parser.add_argument("--num_threads", dest="ignored", help=SUPPRESS)
        parser.add_argument("--config", type=Path, default=ROOT / "conf" / "slurm.conf", help="sbatch's options")
        parser.add_argument("words", nargs=REMAINDER, metavar="[JOB=1:N] LOG COMMAND")
    parser = add_command(commands, "nodes", _nodes)
    parser.add_argument("--cmd", required=True, help="a scheduler's launcher")
    parser.add_argument("--num-nodes", type=whole_number(2), required=True, metavar="N")
    parser.add_argument("--gpu", type=whole_number(0), default=0, metavar="N", help="on each node")
    parser.add_argument("log", type=Path, metavar="LOG")
    parser.add_argument("command", nargs=REMAINDER, metavar="COMMAND")


def _nodes(options: Namespace) -> None:
    """Run a training command on several machines together, through ESPnet's launcher."""
    from isogloss.pipeline.nodes import launch_on_nodes
    from isogloss.pipeline.submit import find_launcher

    launcher = find_launcher(options.cmd, options.num_nodes)
    launch_on_nodes(launcher, options.log, options.num_nodes, options.gpu, options.command)


def _launch(options: Namespace) -> None:
    """Run jobs on this machine with a log each, as Kaldi's run.pl does."""
    from isogloss.pipeline.launch import launch

    launch(options.words, options.max_jobs_run, on_gpus=options.gpu > 0)


def _slurm(options: Namespace) -> None:
    """Run jobs as a Slurm job array with a log each, as Kaldi's slurm.pl does."""
    from isogloss.pipeline.slurm import submit

    asked = {"--gres=gpu:": options.gpu, "--mem=": options.mem, "--cpus-per-task=": options.num_threads}
    asked |= {"--nodes=": options.num_nodes, "--ntasks-per-node=": options.num_nodes and 1}
    submit(
        options.words,
        options.config,
        [f"{name}{value}" for name, value in asked.items() if value],
        options.max_jobs_run,
    )
