"""Which source files a step runs, found from the text of its imports so that nothing heavy is loaded."""

import functools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from isogloss.runtime.digests import digest, file_digest, files_under

_PACKAGE = Path(__file__).parents[1]
# These decide when and where work runs, and never what it gives.
_PLUMBING = ("errors", "runtime", "settings", "steps")
_IMPORT = re.compile(r"(?:from|import|-m) ([\w.]+)(?: import (\([^)]*\)|.*))?")
# Such as "page.css" in a module, or $here/prepare.py in a script.
_FILE_NAME = re.compile(r"""["'/]([\w-][\w.-]*)(?=["'\s])""")


def module_file(name: str) -> Path:
    """Of a module of isogloss."""
    return _PACKAGE.joinpath(*name.split(".")[1:]).with_suffix(".py")


def sources_of(roots: Iterable[Path]) -> set[Path]:
    """The files, with all that they import from isogloss or name beside themselves."""
    found, waiting = set[Path](), list(roots)
    while waiting:
        if (path := waiting.pop()) not in found and path.is_file():
            found.add(path)
            waiting += _used_by(path)
    return found


def code_digest(roots: Iterable[Path]) -> str:
    return digest(sorted((path.name, file_digest(path)) for path in sources_of(roots)))


@functools.cache
def _used_by(path: Path) -> list[Path]:
    text, beside = path.read_text("utf-8", "replace"), set(os.listdir(path.parent))
    used = [file for module, names in _IMPORT.findall(text) for file in _imported(module, names, path.parent)]
    for named in (path.with_name(name) for name in beside.intersection(_FILE_NAME.findall(text))):
        is_data_folder = named.is_dir() and not (named / "__init__.py").exists()
        used += [named / name for name in files_under(named)] if is_data_folder else [named]
    return used


def _imported(module: str, names: str, folder: Path) -> Iterator[Path]:
    top, _, rest = module.partition(".")
    if top != "isogloss" and not folder.is_relative_to(_PACKAGE):
        yield folder / f"{top}.py"
    elif top == "isogloss" and rest and rest.partition(".")[0] not in _PLUMBING:
        if (file := module_file(module)).is_file():
            yield file
        else:
            yield from (module_file(f"{module}.{name}") for name in re.findall(r"\w+", names))
