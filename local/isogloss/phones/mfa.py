"""The Montreal Forced Aligner, in an environment of its own that is installed on first need."""

import contextlib
import fcntl
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from isogloss.errors import IsoglossError
from isogloss.runtime.machine import cache_folder, die_with_parent

VERSION = "3.3.9"
RELEASED = "mfa:"
"""Starts the name of a released model or dictionary, such as mfa:korean_jamo_mfa@2.0.0."""
# In a process of its own, and ended abruptly: rattler's threads can crash a normal exit.
_INSTALL = f"""
import asyncio, os, sys, rattler
async def install():
    # Unpinned, the solver may take an old sqlite whose library overwrites libsqlite's.
    wanted = ["montreal-forced-aligner =={VERSION}", "kaldi * cpu*", "sqlite >=3.45"]
    records = await rattler.solve(["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, sys.argv[1], show_progress=False)
asyncio.run(install())
os._exit(0)
"""
log = logging.getLogger(__name__)


def programs() -> Path:
    """The folder with `mfa`, its Python and Kaldi's programs. ISOGLOSS_MFA may name an existing environment."""
    if given := os.environ.get("ISOGLOSS_MFA"):
        if not (Path(given) / "bin" / "mfa").exists():
            raise IsoglossError(f"ISOGLOSS_MFA names {given}, which has no bin/mfa. Correct it, or unset it.")
        return Path(given).resolve() / "bin"
    prefix = cache_folder() / f"mfa-{VERSION}"
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with prefix.with_name(f"{prefix.name}.lock").open("a") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            log.warning("Installing MFA %s from conda-forge into %s (once; 2 GB)", VERSION, prefix)
            shutil.rmtree(prefix, ignore_errors=True)
            remedy = "It needs conda-forge. Without that, set ISOGLOSS_MFA to an environment that has MFA."
            _call([sys.executable, "-P", "-c", _INSTALL, prefix], dict(os.environ), "installing MFA", remedy)
            (prefix / "installed").touch()
    return prefix / "bin"


def run(
    folder: Path, program: str, *arguments: str | Path, doing: str, remedy: str, within: Path | None = None
) -> None:
    """`folder` is new and private: MFA would reuse stale work in its usual one, and wipes folders that it is given."""
    found = programs()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    environment |= {"PATH": f"{found}{os.pathsep}{os.environ['PATH']}", "MFA_ROOT_DIR": str(folder), "PYTHONUTF8": "1"}
    _call([found / program, *arguments], environment, doing, remedy, within)


def fetch(kind: str, name: str) -> Path:
    """A released `g2p` or `acoustic` model, or `dictionary`, kept in the cache."""
    title, _, version = name.removeprefix(RELEASED).partition("@")
    kept = (
        cache_folder()
        / "mfa-releases"
        / kind
        / f"{Path(title).name}-{version}.{'dict' if kind == 'dictionary' else 'zip'}"
    )
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        remedy = "Check the name and the network, or give a file in its place."
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            arguments = ["model", "download", kind, title, *(["--version", version] if version else [])]
            run(Path(folder), "mfa", *arguments, doing=f"fetching {name}", remedy=remedy)
            if not (fetched := next(Path(folder).glob(f"pretrained_models/{kind}/*"), None)):
                raise IsoglossError(f"MFA fetched nothing for {name}. {remedy}")
            fetched.replace(kept)
    return kept


def metadata(model: Path, setting: str) -> dict[str, Any]:
    """Only models with a meta.json are taken: MFA reads an older meta.yaml with a loader that can run code."""
    with contextlib.suppress(BadZipFile, KeyError, ValueError), ZipFile(model) as archive:
        names = {Path(name).name: name for name in archive.namelist()}
        if "meta.yaml" not in names:
            return dict(json.loads(archive.read(names["meta.json"])))
    raise IsoglossError(f"{model} is not a model of MFA 2 or later, with a meta.json. Correct {setting}.")


def _call(
    command: list[str | Path], environment: dict[str, str], doing: str, remedy: str, within: Path | None = None
) -> None:
    done = subprocess.run(
        command,
        cwd=within,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=die_with_parent,
    )
    if done.returncode:
        last_words = " ".join(done.stdout.decode(errors="replace").split())[-300:]
        raise IsoglossError(f"{doing} failed: ...{last_words}\n{remedy}")
