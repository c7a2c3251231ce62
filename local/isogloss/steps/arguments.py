"""A command's arguments, declared as attributes of its Step. Each is typed as the value that it will have."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any

MOST_JOBS = 10_000


class Argument:
    def __init__(self, about: str, is_option: bool = True, spelling: str = "", **more: object) -> None:
        """`more` goes to argparse. An option is spelt as its attribute, unless `spelling` is given."""
        self._is_option, self._spelling, self._more = is_option, spelling, {"help": about, **more}
        self.setting = str(more.get("dest", ""))

    def add_to(self, parser: ArgumentParser, name: str) -> None:
        more: dict[str, Any] = {"dest": name} | self._more
        if not self._is_option:
            more.setdefault("metavar", name.upper())
            parser.add_argument(**more)
        else:
            parser.add_argument(self._spelling or f"--{name.replace('_', '-')}", **more)


def _declared(about: str, is_option: bool = True, spelling: str = "", **more: object) -> Any:
    return Argument(about, is_option, spelling, **more)


def path(about: str, **more: object) -> Path:
    return _declared(about, False, "", type=Path, **more)


def paths(about: str) -> list[Path]:
    return _declared(about, False, type=Path, nargs="+")


def name(about: str) -> str:
    """A positional argument that need not be a path."""
    return _declared(about, False)


def option[T](kind: Callable[[str], T], metavar: str, about: str) -> T | None:
    return _declared(about, type=kind, metavar=metavar)


def repeated[T](kind: Callable[[str], T], metavar: str, about: str) -> list[T]:
    return _declared(f"{about}; may be repeated", type=kind, metavar=metavar, action="append", default=[])


def flag(about: str) -> bool:
    return _declared(about, action="store_true")


def alias(key: str, metavar: str, about: str = "") -> Argument:
    """A short way to write --set KEY=VALUE."""
    return _declared(f"{about} ({key})".strip(), dest=key, metavar=metavar)


def encoder_alias(section: str) -> Argument:
    return alias(f"{section}.encoder", "NAME|DIR", "a short name, a hub id or a folder")


def named_text(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} has no =")
    return key, value


def whole_number(lowest: int, highest: int | None = None) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not lowest <= int(text) <= (int(text) if highest is None else highest):
            limit = "up" if highest is None else f"to {highest}"
            raise ArgumentTypeError(f"{text!r} is not a whole number from {lowest} {limit}")
        return int(text)

    return parse


def _share(text: str) -> tuple[int, int]:
    number, slash, jobs = text.partition("/")
    if not slash:
        raise ArgumentTypeError(f"{text!r} is no share. Write it as 2/4")
    return whole_number(1, count := whole_number(1, MOST_JOBS)(jobs))(number), count


JOB: tuple[int, int] = _declared(
    "do one of N shares; the last to end writes OUT", True, "--job", type=_share, default=(1, 1), metavar="K/N"
)
GPUS: int = _declared("GPUs to use", type=whole_number(0, MOST_JOBS), default=0, metavar="N")
DECODED = option(Path, "DIR", "keep 16 kHz copies of piped, lossy and resampled audio here, and read those")
DICTIONARY = alias("g2p.dictionary", "NAME|FILE", "cmudict, mfa:NAME@VERSION or a file; by default DATA/lexicon.txt")
REUSE = repeated(Path, "DIR", "an earlier OUT of `isogloss recognize`; what it decoded alike is not decoded again")
WITHOUT = repeated(named_text, "NAME=REASON", "why an input is not given, for the report")
