"""What the commands' parsers share."""

from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable

type Commands = _SubParsersAction[ArgumentParser]


def add_command(commands: Commands, name: str, handler: Callable[[Namespace], int | None]) -> ArgumentParser:
    """The handler's docstring is the command's help."""
    parser = commands.add_parser(name, help=handler.__doc__, description=handler.__doc__, allow_abbrev=False)
    parser.set_defaults(handler=handler)
    return parser
