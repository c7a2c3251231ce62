"""Finding a recipe, and running the scripts in its local/."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from isogloss import ROOT
from isogloss.errors import IsoglossError
from isogloss.runtime.machine import die_with_parent, path_with_this_python
from isogloss.runtime.text import write_json

# By how its label files end, the recipe that reads a standard corpus. Zeroth's layout is LibriSpeech's.
STANDARD_READERS = {".phn": "timit", ".trans.txt": "zeroth_korean"}


def find_recipe(name: str) -> Path:
    for folder in (ROOT / "egs" / name, Path(name).expanduser()):
        if (folder / "local" / "data.sh").exists():
            return folder.resolve()
    known = ", ".join(sorted(script.parents[1].name for script in ROOT.glob("egs/[a-z]*/local/data.sh")))
    raise IsoglossError(f"no recipe {name}. Give --recipe a folder with local/data.sh, or one of: {known}")


def short_name(recipe: Path) -> str:
    """What `find_recipe` takes. A recipe of egs/ keeps its name when isogloss moves."""
    return recipe.name if recipe.parent == ROOT / "egs" else str(recipe)


def call_script(script: Path, *folders: Path, settings: Mapping[str, object], scratch: Path) -> None:
    """As `script FOLDER... SETTINGS.json`, where `python` is the one that has isogloss."""
    write_json(stored := scratch / "recipe.json", settings)
    words = [script, *(path.resolve() for path in (*folders, stored))]
    environment = os.environ | {"PATH": path_with_this_python()}
    if status := subprocess.call(words, env=environment, close_fds=False, preexec_fn=die_with_parent):
        # The script has said why.
        sys.exit(status if status > 0 else 128 - status)
