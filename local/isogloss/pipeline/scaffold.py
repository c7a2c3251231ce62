"""A new recipe, from egs/TEMPLATE."""

import re
import shutil
from pathlib import Path

from isogloss import IN_CHECKOUT, ROOT
from isogloss.data.text import read_text, write_text
from isogloss.errors import IsoglossError

_TEMPLATE = ROOT / "egs" / "TEMPLATE"


def new_recipe(name: str) -> Path:
    folder = (Path(name).expanduser() if "/" in name or not IN_CHECKOUT else ROOT / "egs" / name).absolute()
    if not re.fullmatch(r"[a-z][a-z0-9_]*", folder.name):
        raise IsoglossError(f"{folder.name!r} cannot name a recipe. Use small letters, digits and underscores.")
    if folder.exists():
        raise IsoglossError(f"{folder} exists. Choose another name.")
    for part in ("conf", "local"):
        shutil.copytree(_TEMPLATE / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    # Elsewhere, run.sh would not find the checkout.
    if folder.parent == _TEMPLATE.parent:
        shutil.copy(_TEMPLATE / "run.sh", folder)
    for file in ("README.md", "conf/default.yaml"):
        write_text(folder / file, read_text(_TEMPLATE / file).replace("TEMPLATE", folder.name))
    return folder
