"""A new recipe from egs/TEMPLATE, and its smoke test."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from isogloss import IN_CHECKOUT, ROOT
from isogloss.corpora.recipes import find_recipe
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_json, read_text, write_text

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


def smoke_test(name: str, options: Sequence[str]) -> None:
    """`options` go to the run. After a failure its folder stays, to be looked at."""
    if not (fixture := (recipe := find_recipe(name)) / "local" / "fixture.py").exists():
        raise IsoglossError(f"{fixture} is missing. Copy that of egs/TEMPLATE, and adapt it.")
    scratch = Path(tempfile.mkdtemp(prefix="isogloss-"))
    corpus, work, isogloss = scratch / "corpus", scratch / "work", Path(sys.executable).with_name("isogloss")
    run = [isogloss, "run", "--recipe", recipe, "--corpus", corpus, "--workdir", work, "--encoder", "whisper-tiny"]
    # So few invented voices support no finding, but every stage should run.
    run += ["--set", "only_supported=false", "--set", "landscape.thin_varieties=map"]
    if any(subprocess.call(list(map(str, words))) for words in ([sys.executable, fixture, corpus], [*run, *options])):
        raise IsoglossError(f"the smoke test failed. Its files are in {scratch}")
    if read_text(work / "data" / "dropped") or not read_json(work / "exp" / "results.json"):
        raise IsoglossError(f"the smoke test dropped utterances, or ran no analysis. Its files are in {scratch}")
    shutil.rmtree(scratch)
