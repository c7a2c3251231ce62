"""The calls that utils/run_stages.sh makes. None knows the stages, and none is listed in --help."""

import shlex
from argparse import REMAINDER, ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss.cli.arguments import Commands
from isogloss.runtime.machine import die_with_parent
from isogloss.steps.arguments import MOST_JOBS, whole_number

if TYPE_CHECKING:
    from isogloss.pipeline.settings import Settings


def add_commands(commands: Commands) -> None:
    def add(name: str, handler: Callable[[Namespace], int | None]) -> ArgumentParser:
        parser = commands.add_parser(name, prog="run.sh", usage="see ./run.sh --help")
        parser.set_defaults(handler=handler)
        return parser

    (parser := add("configure", _configure)).add_argument("draft", type=Path)
    for option in ("recipe", "corpus", "standard-corpus", "workdir", "analyses", "encoder", "conf", "cmd"):
        parser.add_argument(f"--{option}")
    for option in ("set", "unset"):
        parser.add_argument(f"--{option}", action="append", default=[])
    for option, lowest in {"nj": 1, "ngpu": 0, "num-nodes": 1}.items():
        parser.add_argument(f"--{option}", type=whole_number(lowest, MOST_JOBS))

    add("adopt", _adopt).add_argument("workdir", type=Path)

    (plan := add("plan", _plan)).add_argument("listing", type=Path)
    plan.add_argument("--workdir", type=Path)
    plan.add_argument("--named", action="append", default=[])
    plan.add_argument("--forecast", type="true".__eq__)

    (submit := add("submit", _submit)).add_argument("--cmd")
    submit.add_argument("--here", dest="cmd", action="store_const", const="isogloss launch")
    for option, default in {"gpu": 0, "ngpu": 0, "num-nodes": 1}.items():
        submit.add_argument(f"--{option}", type=int, default=default)
    for parser in (plan, submit):
        parser.add_argument("--stage", type=int)
        parser.add_argument("--force", type="true".__eq__)
    submit.add_argument("words", nargs=REMAINDER)


def _configure(options: Namespace) -> None:
    """Write a run's settings into a folder, and print them as shell variables."""
    from isogloss.corpora.recipes import find_recipe
    from isogloss.pipeline.configure import resolve
    from isogloss.pipeline.submit import find_launcher

    launcher, run = find_launcher(options.cmd, options.num_nodes), resolve(options)
    run.write(options.draft)
    variables = {
        "workdir": run.memory["workdir"],
        "recipe": find_recipe(run.memory["recipe"]),
        "corpus": run.memory["corpus"],
        "standard_corpus": run.memory["standard_corpus"],
        "corpus_problem": run.corpus_problem,
        "is_old_or_moved": run.is_old_or_moved,
        "cmd": shlex.join(launcher),
        "nj": max(options.nj, options.num_nodes * max(options.ngpu, 1)),
        "ngpu": options.ngpu,
        "num_nodes": options.num_nodes,
        **{f"setting[{shlex.quote(key)}]": value for key, value in _for_the_shell(run.settings)},
    }
    for name, value in variables.items():
        print(f"{name}={shlex.quote(_as_words(value))}")
    print(f"named=({shlex.join(run.named)})")


def _for_the_shell(settings: Settings) -> Iterator[tuple[str, object]]:
    """With what the chosen systems need, so that the pipeline lists no systems."""
    from isogloss.did.system_table import SYSTEMS
    from isogloss.settings.conf import flattened

    yield from ((".".join(key), value) for key, value in flattened(settings.model_dump(mode="json")))
    systems = [SYSTEMS[name] for name in settings.did.systems]
    yield "did.inputs", sorted({name for system in systems for name in system.inputs})
    yield "did.kinds", sorted({system.kind for system in systems if system.kind})


def _as_words(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_as_words, value))
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def _adopt(options: Namespace) -> None:
    from isogloss.pipeline.adoption import adopt

    die_with_parent()
    adopt(options.workdir)


def _plan(options: Namespace) -> None:
    from isogloss.pipeline.plan import Plan

    plan = Plan(options.listing, options.stage, options.force)
    plan.check_earlier_stages(options.named, options.workdir)
    print(*(plan.forecast() if options.forecast else plan.first_known_current()), sep="\n")


def _submit(options: Namespace) -> int:
    from isogloss.pipeline.line import Line
    from isogloss.pipeline.submit import find_launcher, submit

    die_with_parent()
    line = Line(options.stage, words := options.words[1:], options.force)
    return submit(line, words, find_launcher(options.cmd), options.gpu, options.ngpu, options.num_nodes)
