"""Layered settings: conf/, then the recipe's YAML, then the user's, then the command line."""

import difflib
import functools
import operator
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap

from isogloss import ROOT
from isogloss.errors import IsoglossError
from isogloss.runtime.provenance import Values
from isogloss.runtime.text import read_text
from isogloss.settings import KeyPath, validated

# A recipe's default.yaml decides which keys these hold.
RECIPE_SECTIONS = ("download", "corpus")
_LARGEST_FILE = 1 << 20


class Conf:
    """Remembers where each value was written, so that an error can name the place."""

    def __init__(self, assignments: Iterable[str] = ()) -> None:
        files = {path.stem: path for path in sorted((ROOT / "conf").glob("*.yaml"))}
        self._values: dict[str, Any] = {}
        self._origins: dict[KeyPath, str] = {}
        self.files: list[Path] = []
        """Those that were looked for, beside conf/."""
        self.given: set[KeyPath] = set()
        """The settings that have been changed since this was last cleared."""
        self._merge(read_yaml(general := files.pop("run")), (), str(general), open_sections=None)
        self._values |= {name: {} for name in (*RECIPE_SECTIONS, *files)}
        self._unread = files
        self.given.clear()
        for assignment in assignments:
            self.assign(assignment)

    def add_file(self, path: Path, defines_recipe: bool = False) -> None:
        self.files.append(path)
        self._merge(read_yaml(path), (), str(path), RECIPE_SECTIONS if defines_recipe else ())

    def add_recipe(self, recipe: Path) -> None:
        if (path := recipe / "conf" / "default.yaml").exists():
            self.add_file(path, defines_recipe=True)
        else:
            self.files.append(path)

    def add(self, values: Values, origin: str) -> None:
        self._merge(values, (), origin, open_sections=())

    def set(self, key: str, value: object, origin: str) -> None:
        self.add(nested({tuple(key.split(".")): value}), origin)

    def assign(self, assignment: str) -> None:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise IsoglossError(f"--set {assignment}: write KEY=VALUE, such as embed.layers=8.")
        self.set(key, _parse(value, "--set"), "--set")

    def get[T](self, key: str, kind: type[T]) -> T:
        """A section or a single setting, checked against its type. The empty key gives all of them."""
        path = tuple(filter(None, key.split(".")))
        for section in path[:1] or list(self._unread):
            self._read_defaults(section)
        values = functools.reduce(operator.getitem, path, self._values)
        return validated(kind, values, lambda place: self._origins.get(place, "the settings"), path)

    def _read_defaults(self, section: str) -> None:
        """Each file of conf/ is read on first need, since a command has only a few sections."""
        if path := self._unread.pop(section, None):
            given = set(self.given)
            self._merge(read_yaml(path), (section,), str(path), open_sections=None)
            self.given = given

    def _merge(self, new: Mapping[Any, Any], prefix: KeyPath, source: str, open_sections: KeyPath | None) -> None:
        """Only `open_sections` may gain keys. None opens all."""
        known = self._values
        for section in prefix:
            known = known[section]
        for key, value in new.items():
            path, line = (*prefix, str(key)), _line_of(new, key)
            if not prefix and open_sections is not None:
                self._read_defaults(str(key))
            origin = self._origins[path] = f"{source}:{line}" if line else source
            if key not in known and open_sections is not None and not (prefix and prefix[0] in open_sections):
                close = difflib.get_close_matches(str(key).lower(), known, n=1)
                remedy = f"Did you mean {close[0]}?" if close else f"The keys there are: {', '.join(known) or 'none'}."
                raise IsoglossError(f"{origin}: unknown setting {'.'.join(path)}. {remedy}")
            if isinstance(known.setdefault(str(key), {} if isinstance(value, Mapping) else None), dict):
                if not isinstance(value, Mapping | None):
                    raise IsoglossError(f"{origin}: {'.'.join(path)} is a section. Put `key: value` lines under it.")
                self._merge(value or {}, path, source, open_sections)
            else:
                known[str(key)] = value
                self.given.add(path)


def flattened(values: Mapping[str, object], prefix: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    for key, value in values.items():
        yield from flattened(value, (*prefix, key)) if isinstance(value, Mapping) else [((*prefix, key), value)]


def nested(flat: Mapping[KeyPath, object]) -> Values:
    values: dict[str, Any] = {}
    for (*sections, name), value in flat.items():
        functools.reduce(lambda outer, section: outer.setdefault(section, {}), sections, values)[name] = value
    return values


def _line_of(mapping: Mapping[Any, Any], key: object) -> int | None:
    place = (mapping.lc.data or {}).get(key) if isinstance(mapping, CommentedMap) else None
    return place[0] + 1 if place else None


def read_yaml(path: Path) -> Mapping[Any, Any]:
    if path.stat().st_size > _LARGEST_FILE:
        raise IsoglossError(f"{path} is over 1 MB, too large for settings. Give a YAML file of overrides.")
    content = _parse(read_text(path), str(path))
    if not isinstance(content, Mapping | None):
        raise IsoglossError(
            f"{path}:1: settings are `key: value` lines, with a space after the colon. Correct the file."
        )
    return content or {}


def _parse(text: str, source: str) -> Any:
    try:
        return YAML().load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}:{mark.line + 1}" if mark else source
        problem = getattr(error, "problem", None) or str(error).split("\n")[0]
        raise IsoglossError(f"{place}: not valid YAML ({problem}). Correct it; indent with spaces.") from error
