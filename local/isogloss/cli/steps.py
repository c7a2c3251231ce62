"""`isogloss step`: the calls that utils/pipeline.sh makes. They are not for users."""

import os
import shlex
import shutil
from argparse import REMAINDER, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss.cli.arguments import Commands, add_command, whole_number
from isogloss.errors import IsoglossError
from isogloss.runtime.machine import Hardware, die_with_parent, own_program

if TYPE_CHECKING:
    from isogloss.pipeline.run import Run
    from isogloss.pipeline.stages import Stage

_OPTIONS = (
    "recipe",
    "corpus",
    "standard-corpus",
    "workdir",
    "stage",
    "stop-stage",
    "analyses",
    "encoder",
    "conf",
    "cmd",
)
_FROM_ESPNET = ("ngpu", "multiprocessing_distributed", "dist_launcher", "dist_init_method", "dist_backend")
_LOCK_DESCRIPTOR = 9
_MOST_JOBS = 10_000


def add_commands(commands: Commands) -> None:
    steps = commands.add_parser("step").add_subparsers(required=True)
    for name, handler in {"plan": _plan, "workdir": _workdir, "configure": _configure}.items():
        parser = add_command(steps, name, handler)
        parser.prog, parser.usage = "run.sh", "see ./run.sh --help"
        for option in _OPTIONS:
            parser.add_argument(f"--{option}")
        parser.add_argument("--set", action="append", default=[])
        parser.add_argument("--nj", type=whole_number(1, _MOST_JOBS))
        parser.add_argument("--ngpu", type=whole_number(0, _MOST_JOBS))
        parser.add_argument("--num-nodes", type=whole_number(1, _MOST_JOBS))
    add_command(steps, "next", _next).add_argument("finished")
    parser = add_command(steps, "work", _work)
    parser.add_argument("name")
    parser.add_argument("job", type=int, nargs="?", default=1)
    for option in _FROM_ESPNET:
        parser.add_argument(f"--{option}")
    parser = add_command(steps, "across", _across)
    parser.add_argument("name")
    parser.add_argument("log", type=Path)
    parser.add_argument("launcher", nargs=REMAINDER)
    add_command(steps, "tied", _tied).add_argument("command", nargs=REMAINDER)
    parser = add_command(steps, "watch", _watch)
    parser.add_argument("log", type=Path)
    parser.add_argument("command", nargs=REMAINDER)


def _plan(options: Namespace) -> None:
    """Print what a run would do."""
    from isogloss.pipeline.planning import check_earlier_stages, forecast

    run = _resolve(options)
    check_earlier_stages(run)
    print(*forecast(run), sep="\n")


def _workdir(options: Namespace) -> None:
    """Check the options, then make the workdir and print its path."""
    workdir = _resolve(options).workdir
    (workdir / "exp").mkdir(parents=True, exist_ok=True)
    print(workdir)


def _configure(options: Namespace) -> None:
    """Lock the workdir, store the run's settings, print shell variables, and begin the first stage."""
    from isogloss.pipeline.lock import lock
    from isogloss.pipeline.planning import check_earlier_stages
    from isogloss.pipeline.stages import STAGES

    die_with_parent()
    run = _resolve(options)
    lock(_LOCK_DESCRIPTOR, run.workdir)
    for stage in STAGES.values():
        stage.output(run).roll_forward()
    check_earlier_stages(run)
    run.save()
    _print_variables(recipe_dir=run.recipe, corpus=run.corpus or run.workdir / "downloads", nj=run.jobs)
    print(f"launcher=({shlex.join(_launcher(options.cmd))})")
    # As in every later step, relative paths in a data dir start here.
    os.chdir(run.workdir)
    _begin(run, None)


def _next(options: Namespace) -> None:
    """Publish the stage that has just finished, and begin the next."""
    from isogloss.pipeline.run import Run
    from isogloss.pipeline.stages import STAGES

    die_with_parent()
    run, finished = Run.load(), STAGES[options.finished]
    finished.output(run).publish()
    _begin(run, finished)


def _begin(run: Run, finished: Stage | None) -> None:
    """Print the stage that is due as shell variables or, at the end, where the report is."""
    from isogloss.pipeline.obstacles import aligns_by_ctc
    from isogloss.pipeline.planning import begin_next, selected
    from isogloss.runtime.text import write_json

    if not (stage := begin_next(run, finished)):
        reported = any(stage.name == "report" for stage in selected(run))
        return _print_variables(due="", report=run.workdir / "exp" / "report.html" if reported else "")
    output = stage.output(run)
    write_json(output.scratch / "recipe.json", run.settings.download if stage.number == 0 else run.settings.corpus)
    _print_variables(due=stage.name, aside=output.aside, scratch=output.scratch, by_ctc=aligns_by_ctc(run))


def _work(options: Namespace) -> None:
    """Do one job of a stage."""
    from isogloss.audio.copies import keep_copies_in
    from isogloss.pipeline.run import Run
    from isogloss.pipeline.work import WORK

    run = Run.load()
    keep_copies_in(run.workdir / "dump" / "audio" if run.settings.keep_decoded else None)
    hardware = Hardware(run.gpus)
    if options.dist_launcher:
        from espnet2.train.distributed_utils import get_node_rank

        node = get_node_rank(None, options.dist_launcher)
        hardware = hardware._replace(node=node, nodes=run.nodes, meeting=options.dist_init_method)
    WORK[options.name](run.model_copy(update={"hardware": hardware}), options.job)


def _across(options: Namespace) -> None:
    """Do one piece of training on all nodes."""
    from isogloss.pipeline.nodes import launch_on_nodes
    from isogloss.pipeline.run import Run

    run, command = Run.load(), [own_program(), "step", "work", options.name]
    launch_on_nodes(options.launcher, options.log, run.nodes, run.gpus, command)


def _tied(options: Namespace) -> None:
    """Become a command that is stopped when its parent ends."""
    die_with_parent()
    os.execvp(options.command[0], options.command)


def _watch(options: Namespace) -> int:
    """Run a launcher and follow its logs."""
    from isogloss.pipeline.watch import watch

    die_with_parent()
    return watch(options.log, options.command)


def _resolve(options: Namespace) -> Run:
    from isogloss.pipeline.nodes import check_launcher
    from isogloss.pipeline.run import resolve
    from isogloss.pipeline.stages import STAGES

    for option in ("stage", "stop_stage"):
        text = getattr(options, option)
        if text not in STAGES and not text.removeprefix("-").isdecimal():
            raise IsoglossError(f"no stage {text}. Give a number, or one of: {', '.join(STAGES)}")
        setattr(options, option, STAGES[text].number if text in STAGES else int(text))
    check_launcher(_launcher(options.cmd), options.num_nodes)
    run = resolve(options)
    if run.first_stage <= STAGES["data"].number <= run.last_stage and not run.downloads:
        run.corpus_folder()
    return run


def _launcher(command: str) -> list[str]:
    """Without Kaldi, run.pl and slurm.pl mean our own launchers."""
    try:
        program, *arguments = shlex.split(command)
    except ValueError as error:
        raise IsoglossError(f"--cmd {command!r} is empty or has an open quote. Correct it.") from error
    if program != "slurm" and (found := shutil.which(program)):
        return [os.path.abspath(found), *arguments]
    if own := {"run.pl": "launch", "slurm.pl": "slurm", "slurm": "slurm"}.get(Path(program).name):
        return ["isogloss", own, *arguments]
    raise IsoglossError(f"--cmd: {program} is not on PATH. Give its full path.")


def _print_variables(**variables: object) -> None:
    for name, value in variables.items():
        print(f"{name}={shlex.quote(str(value))}")
