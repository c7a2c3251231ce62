"""Builds .venv from nothing. It runs on whatever python3 the machine has, so it keeps to 3.7's standard library."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import sys
import urllib.parse
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
VENV = ROOT / ".venv"
VERSION = (ROOT / ".python-version").read_text().strip()
UV, RATTLER = "uv==0.14.0", "py-rattler==0.30.2"
PIP_INSTALL = ("install", "--quiet", "--quiet", "--upgrade", "--target")
PIP_WHEEL = "pip-24.0-py3-none-any.whl"
PIP_SHA256 = "ba0d021a166865d2265246961bec0152ff124de910c5cc39f1156ce3fa7c69dc"
CONDA_PYTHON = """
import asyncio, sys, rattler
async def install():
    wanted = ["python %s.*" % sys.argv[3], "python_abi * *_cp" + sys.argv[3].replace(".", "")]
    records = await rattler.solve(["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, sys.argv[1], show_progress=False)
asyncio.run(install())
"""


def succeeds(*command: str | Path) -> bool:
    quiet = subprocess.DEVNULL
    return subprocess.run([str(part) for part in command], stdout=quiet, stderr=quiet).returncode == 0


def run(*command: str | Path) -> None:
    subprocess.run([str(part) for part in command], check=True, cwd=ROOT, stdout=sys.stderr)


def find_pip() -> list[str]:
    """Debian's python3 comes without pip; pip's wheel runs as it is."""
    if succeeds(sys.executable, "-m", "pip", "--version"):
        return [sys.executable, "-m", "pip"]
    page = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/") + "/pip/"
    link = re.search(f'href="([^"#]*{PIP_WHEEL})', urllib.request.urlopen(page).read().decode())
    wheel = urllib.request.urlopen(urllib.parse.urljoin(page, link[1])).read() if link else b""
    if hashlib.sha256(wheel).hexdigest() != PIP_SHA256:
        raise OSError(f"{page} did not serve {PIP_WHEEL}")
    (TOOLS / PIP_WHEEL).write_bytes(wheel)
    return [sys.executable, str(TOOLS / PIP_WHEEL / "pip")]


def find_uv() -> Path:
    uv = TOOLS / "uv" / "bin" / "uv"
    if not (uv.exists() and succeeds(uv, "--version")):
        run(*find_pip(), *PIP_INSTALL, TOOLS / "uv", UV)
    return uv


def is_suitable(python: str | Path) -> bool:
    check = f"import ctypes, ssl, sys; assert '%d.%d' % sys.version_info[:2] == '{VERSION}'"
    return os.access(python, os.X_OK) and succeeds(python, "-c", check)


def find_python(uv: Path) -> str:
    """That of .python-version from PATH, pyenv or uv, or else a private one from conda-forge."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")) / "versions"
    known_to_uv = subprocess.run([str(uv), "python", "find", "--system", VERSION], capture_output=True, text=True)
    for python in [
        shutil.which(f"python{VERSION}"),
        *pyenv.glob(f"{VERSION}.*/bin/python"),
        known_to_uv.stdout.strip(),
    ]:
        if python and is_suitable(str(python)):
            return str(python)
    private = TOOLS / "python" / "bin" / "python"
    if not is_suitable(private):
        print(f"Installing Python {VERSION} from conda-forge", file=sys.stderr)
        shutil.rmtree(TOOLS / "python", ignore_errors=True)
        run(*find_pip(), *PIP_INSTALL, TOOLS / "rattler", RATTLER)
        # Once the prefix is complete, nothing is left to flush; rattler's threads can crash a normal exit.
        script = f"import os, sys; sys.path.insert(0, sys.argv[2])\n{CONDA_PYTHON}os._exit(0)"
        run(sys.executable, "-c", script, TOOLS / "python", TOOLS / "rattler", VERSION)
    return str(private)


def main(extras: list[str]) -> None:
    TOOLS.mkdir(exist_ok=True)
    uv = find_uv()
    if not is_suitable(VENV / "bin" / "python"):
        run(uv, "venv", "--quiet", "--clear", "--python", find_python(uv), VENV)
    project = f".[{','.join(extras)}]" if extras else "."
    pins = ["--constraint", "constraints.txt"]
    run(uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", VENV, *pins, "--editable", project)
    run(VENV / "bin" / "python", "-m", "compileall", "-q", "local")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Set-up failed: {error}\nIt needs PyPI and about 7 GB of disk. Fix the cause and run it again.")
