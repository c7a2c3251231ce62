"""The options that commands share."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

_MOST_JOBS = 10_000
# ESPnet's launcher adds these on each node.
_FROM_ESPNET = ("multiprocessing_distributed", "dist_launcher", "dist_init_method", "dist_backend")


def add_setting(parser: ArgumentParser, option: str, key: str, metavar: str, about: str = "") -> None:
    """A short way to write --set KEY=VALUE."""
    spellings = dict.fromkeys([option, f"--{option[2:].replace('-', '_')}"])
    parser.add_argument(*spellings, dest=key, metavar=metavar, help=f"{about} ({key})".strip())
    parser.set_defaults(spellings=(parser.get_default("spellings") or {}) | {key: option})


def add_paths(parser: ArgumentParser, **about: str) -> None:
    """Positional arguments, in order."""
    for name, text in about.items():
        parser.add_argument(name, type=Path, metavar=name.upper(), help=text)


def add_inputs(parser: ArgumentParser, metavar: str, **about: str) -> None:
    """Paths that may be left out. An empty one counts as left out."""
    for name, text in about.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=optional_path, metavar=metavar, help=text)


def add_jobs(parser: ArgumentParser) -> None:
    about = "do one of N shares; the last to end writes OUT"
    parser.add_argument("--job", dest="share", type=_share, default=(1, 1), metavar="K/N", help=about)


def add_gpus(parser: ArgumentParser, across_nodes: bool = False) -> None:
    parser.add_argument("--ngpu", type=whole_number(0, _MOST_JOBS), default=0, metavar="N", help="GPUs to use")
    for option in _FROM_ESPNET if across_nodes else ():
        parser.add_argument(f"--{option}", help=SUPPRESS)


def add_decoded(parser: ArgumentParser) -> None:
    about = "keep 16 kHz copies of piped, lossy and resampled audio here, and read those that are there"
    parser.add_argument("--decoded", type=optional_path, metavar="DIR", help=about)


def add_without(parser: ArgumentParser) -> None:
    about = "why an input is not given, for the report; may be repeated"
    parser.add_argument("--without", type=named_text, action="append", default=[], metavar="NAME=REASON", help=about)


def optional_path(text: str) -> Path | None:
    return Path(text) if text else None


def named_text(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} has no =")
    return name, value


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
    return whole_number(1, count := whole_number(1, _MOST_JOBS)(jobs))(number), count
