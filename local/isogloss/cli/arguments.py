"""What the commands' parsers share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable

type Commands = _SubParsersAction[ArgumentParser]


def add_command(commands: Commands, name: str, handler: Callable[[Namespace], int | None]) -> ArgumentParser:
    """The handler's docstring is the command's help."""
    parser = commands.add_parser(name, help=handler.__doc__, description=handler.__doc__, allow_abbrev=False)
    parser.set_defaults(handler=handler)
    return parser


def whole_number(lowest: int, highest: int | None = None) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not lowest <= int(text) <= (int(text) if highest is None else highest):
            limit = "up" if highest is None else f"to {highest}"
            raise ArgumentTypeError(f"{text!r} is not a whole number from {lowest} {limit}")
        return int(text)

    return parse
