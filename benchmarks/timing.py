"""Timing contestants side by side."""

import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median

from isogloss.machine import core_count

# A process starts with its parent's peak memory, so a small one stands in between.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def race(contestants: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each one's median seconds. They take turns, so that a change in the machine's load falls on all."""
    seconds: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(rounds):
        for name, work in contestants.items():
            started = time.perf_counter()
            work()
            seconds[name].append(time.perf_counter() - started)
    return {name: median(own) for name, own in seconds.items()}


def time_command(*words: str | Path) -> tuple[float, float]:
    """The seconds and peak gigabytes of an `isogloss` command."""
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, Path(sys.executable).parent / "isogloss", *words],
        stdout=subprocess.PIPE,
        check=True,
    )
    return time.perf_counter() - started, int(done.stdout.split()[-1]) / 2**20


def machine() -> str:
    about = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    name = re.search(r"model name\s*: (.*)", about)
    units = [flag for flag in ("avx2", "avx512f", "avx512_vnni", "avx512_bf16", "amx_bf16") if flag in about.split()]
    return f"{core_count()} cores of {name[1] if name else platform.machine()} ({', '.join(units)})"


def verdict(what: str, measured: float, target: float, at_most: bool = False) -> bool:
    met = measured <= target if at_most else measured >= target
    bound = "at most" if at_most else "at least"
    print(f"{what}: {measured:.4g}, target {bound} {target:g}: {'met' if met else 'MISSED'}")
    return met
