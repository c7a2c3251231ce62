"""The command line that a recipe's local/ scripts call: PATH... SETTINGS.json"""

import sys
from collections.abc import Callable
from pathlib import Path

from isogloss.errors import run_command
from isogloss.runtime.text import read_json
from isogloss.settings import Section, validated


def run_script(work: Callable[..., None], settings: type[Section]) -> None:
    """Call `work` with the paths, then with the recipe's own section of the conf as `settings`."""

    def main() -> None:
        *paths, stored = map(Path, sys.argv[1:])
        work(*paths, validated(settings, read_json(stored), lambda _: "the recipe's settings"))

    run_command(main)
