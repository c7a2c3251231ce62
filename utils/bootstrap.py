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
# PyPI's torch is built for CUDA 13. PyTorch's own index also has a build for CUDA 12.6, from Maxwell to Hopper.
CUDA_13_DRIVER, CUDA_13_CARD = 580, 7.5
OLDER_BUILD, CUDA_12_DRIVER, CUDA_12_CARDS = "cu126", 525, (5.0, 9.0)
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


def find_gpus() -> list[tuple[int, float]]:
    """Each card's driver and compute capability. A driver too old to tell the latter gives 0."""
    for fields in ("driver_version,compute_cap", "driver_version") if shutil.which("nvidia-smi") else ():
        query = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]
        answer = subprocess.run(query, capture_output=True, text=True).stdout
        rows = re.findall(r"^(\d+)\.[\d.]+(?:, (\d+\.\d+))?", answer, re.MULTILINE)
        if rows:
            return [(int(driver), float(capability or 0)) for driver, capability in rows]
    return []


def torch_build() -> str | None:
    """The build that this machine's cards need, if not PyPI's."""
    gpus = find_gpus()
    if all(driver >= CUDA_13_DRIVER and card >= CUDA_13_CARD for driver, card in gpus):
        return None
    if all(driver >= CUDA_12_DRIVER and CUDA_12_CARDS[0] <= card <= CUDA_12_CARDS[1] for driver, card in gpus):
        return OLDER_BUILD
    warn_of_no_gpu("No build of torch suits this machine's GPU and driver")
    return None


def warn_of_no_gpu(cause: str) -> None:
    needs = f"driver {CUDA_13_DRIVER} and a card from Turing on"
    print(f"{cause}. Installing PyPI's, whose --ngpu needs {needs}. See docs/clusters.md", file=sys.stderr)


def pins_for_any_build() -> Path:
    """Another build of torch pins its own CUDA libraries."""
    lines = (ROOT / "constraints.txt").read_text().splitlines(keepends=True)
    path = TOOLS / "constraints.txt"
    path.write_text("".join(line for line in lines if not line.startswith(("cuda-", "nvidia-"))))
    return path


def install(uv: Path, project: str) -> None:
    command = uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", VENV, "--editable", project
    asked = os.environ.get("UV_TORCH_BACKEND")
    build = asked or torch_build()
    if build:
        print(f"Installing torch's {build} build from PyTorch's index", file=sys.stderr)
        # Any build that is already installed would satisfy the pin.
        anew = "--reinstall-package", "torch", "--reinstall-package", "torchaudio"
        try:
            return run(*command, "--constraint", pins_for_any_build(), "--torch-backend", build, *anew)
        except subprocess.CalledProcessError:
            if asked:
                raise
            warn_of_no_gpu(f"This machine's GPU needs torch's {build} build, which could not be installed")
    run(*command, "--constraint", "constraints.txt")


def main(extras: list[str]) -> None:
    TOOLS.mkdir(exist_ok=True)
    uv = find_uv()
    if not is_suitable(VENV / "bin" / "python"):
        run(uv, "venv", "--quiet", "--clear", "--python", find_python(uv), VENV)
    install(uv, f".[{','.join(extras)}]" if extras else ".")
    run(VENV / "bin" / "python", "-m", "compileall", "-q", "local")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Set-up failed: {error}\nIt needs PyPI and about 7 GB of disk. Fix the cause and run it again.")
