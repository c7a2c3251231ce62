"""The `isogloss` command. Handlers import what they need when called, so that --help answers at once."""

import os
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from typing import NoReturn

from isogloss import ROOT, __version__
from isogloss import commands as steps
from isogloss.cli import data_dirs, launchers, queries, workdirs
from isogloss.cli.arguments import add_command
from isogloss.errors import run_command
from isogloss.runtime.machine import path_with_this_python


def main() -> NoReturn:
    # The pipeline parses its own options, in Kaldi's way.
    if sys.argv[1:2] == ["run"]:
        run_command(lambda: _run(sys.argv[2:]))
    if sys.argv[1:] and sys.argv[1] in steps.names():
        run_command(lambda: steps.run(sys.argv[1:]))
    options = _parser().parse_args()
    run_command(lambda: options.handler(options))


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="isogloss", description="Kaldi-style recipes for dialect speech.", suggest_on_error=True
    )
    parser.add_argument("--version", action="version", version=f"isogloss {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("run", help="Run a recipe in the current folder, with the options of ./run.sh.")
    for name in steps.names():
        commands.add_parser(name, help=steps.summary(name))
    queries.add_commands(commands)
    add_command(commands, "install-mfa", _install_mfa)
    add_command(commands, "new-recipe", _new_recipe).add_argument("name", metavar="NAME|DIR")
    smoke_test = add_command(commands, "smoke-test", _smoke_test)
    smoke_test.add_argument("name", metavar="NAME|DIR")
    smoke_test.add_argument("options", nargs=REMAINDER, help="for the run")
    data_dirs.add_commands(commands)
    launchers.add_commands(commands)
    workdirs.add_commands(commands)
    return parser


def _run(arguments: list[str]) -> None:
    script = ROOT / "utils" / "run_stages.sh"
    path = path_with_this_python()
    environment = {name: value for name, value in os.environ.items() if name != "ISOGLOSS_ROOT"}
    os.execvpe("bash", ["bash", str(script), *arguments], environment | {"PATH": path, "ISOGLOSS_WORKDIR": os.getcwd()})


def _install_mfa(_options: Namespace) -> None:
    """Install the Montreal Forced Aligner ahead of need, and print the folder of its programs and Kaldi's."""
    from isogloss.phones.mfa import programs

    print(programs())


def _new_recipe(options: Namespace) -> None:
    """Make egs/NAME from the template, or a folder of that name if it has a slash or there is no checkout."""
    from isogloss.pipeline.scaffold import new_recipe

    folder = new_recipe(options.name)
    print(f"Made {folder}. Rewrite local/prepare.py and local/fixture.py, then run its smoke test.")


def _smoke_test(options: Namespace) -> None:
    """Run a recipe from stage 1 to a report, on the invented corpus of its local/fixture.py."""
    from isogloss.pipeline.scaffold import smoke_test

    smoke_test(options.name, options.options)
    print("PASSED")
