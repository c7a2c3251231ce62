"""One module for each command that makes an output folder. Each is found by its name, with - for _.

Its docstring is its help, and ends in an example. It holds one Step, and imports heavy libraries only when it works.
"""

import importlib
import logging
import pkgutil
import re
from argparse import SUPPRESS, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss.steps import shortcut
from isogloss.steps.arguments import Argument

if TYPE_CHECKING:
    from isogloss.steps.step import Step

# Its launcher adds these on each node.
_FROM_ESPNET = ("multiprocessing-distributed", "dist-launcher", "dist-init-method", "dist-backend")

log = logging.getLogger(__name__)


def names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]


def summary(name: str) -> str:
    """The first line of its help, read without importing it."""
    with Path(__path__[0], f"{name.replace('-', '_')}.py").open(encoding="utf-8") as source:
        return source.readline().strip().strip('"')


def run(words: Sequence[str]) -> None:
    """Do what a command line after `isogloss` asks, as far as that is due."""
    if out := shortcut.known_current(words):
        return log.info("%s is up to date", out)
    for step in (steps := steps_of(words)):
        step.run()
    if not any(step.output.staging.exists() for step in steps):
        note_if_current(words)


def note_if_current(words: Sequence[str]) -> None:
    if "--force" not in words:
        shortcut.note_if_current(words, steps_of(words))


def steps_of(words: Sequence[str]) -> Sequence[Step]:
    """From a command line after `isogloss`. Nothing is run."""
    from isogloss.settings.conf import Conf
    from isogloss.steps.step import Step

    module = importlib.import_module(f"{__name__}.{words[0].replace('-', '_')}")
    [kind] = [one for one in Step.__subclasses__() if one.__module__ == module.__name__]
    about, marker, example = (module.__doc__ or "").partition("Example:")
    parser = ArgumentParser(f"isogloss {words[0]}", None, about, marker + example, allow_abbrev=False)
    parser.formatter_class = RawDescriptionHelpFormatter
    declared = {name: argument for name, argument in vars(kind).items() if isinstance(argument, Argument)}
    for name, argument in declared.items():
        argument.add_to(parser, name)
    for name in _FROM_ESPNET if kind.trains_across_nodes else ():
        parser.add_argument(f"--{name}", help=SUPPRESS)
    parser.add_argument("--config", type=Path, metavar="FILE", help="YAML settings on top of those in conf/")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting; may be repeated")
    parser.add_argument("--force", action="store_true", help="redo the work although OUT is up to date")
    options, conf = parser.parse_args(_with_plain_flags(words[1:])), Conf()
    if "recipe" in declared:
        from isogloss.corpora.recipes import find_recipe

        conf.add_recipe(find_recipe(options.recipe))
    if options.config:
        conf.add_file(options.config, defines_recipe=True)
    for assignment in options.set:
        conf.assign(assignment)
    for name, argument in declared.items():
        if argument.setting and (value := getattr(options, argument.setting)) is not None:
            conf.set(argument.setting, value, f"--{name.replace('_', '-')}")
    options.required = _required_paths(options)
    return kind.all_of(options, conf)


def _required_paths(options: Namespace) -> list[Path]:
    """All that the command line names, but for OUT and the caches."""
    given = (value for name, value in vars(options).items() if name not in ("out", "decoded", "reuse"))
    return [
        path for value in given for path in (value if isinstance(value, list) else [value]) if isinstance(path, Path)
    ]


def _with_plain_flags(words: Sequence[str]) -> list[str]:
    """Kaldi's users write --force true, and _ for -."""
    plain: list[str] = []
    for word in words:
        if plain[-1:] != ["--force"] or word not in ("true", "false"):
            plain.append(re.sub(r"^--\w+", lambda name: name[0].replace("_", "-"), word))
        elif word == "false":
            plain.pop()
    return plain
