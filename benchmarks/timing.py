"""Timing contestants side by side."""

import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import NamedTuple

from isogloss.runtime.machine import core_count, isogloss_program

# A process starts with its parent's peak memory, so a small one stands in between.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak of its largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def race(contestants: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each one's median seconds. They take turns, so that a change in the machine's load falls on all."""
    seconds: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(rounds):
        for name, work in contestants.items():
            started = time.perf_counter()
            work()
            seconds[name].append(time.perf_counter() - started)
    return {name: median(own) for name, own in seconds.items()}


def time_command(*words: str | Path) -> Cost:
    """Of an `isogloss` command."""
    return time_program(isogloss_program(), *words)


def time_script(name: str, *words: str | Path) -> Cost:
    """Of a peer in scripts/."""
    return time_program(sys.executable, "-m", f"scripts.{name}", *words)


def time_program(*words: str | Path) -> Cost:
    started, folder = time.perf_counter(), Path(__file__).parent
    done = subprocess.run([sys.executable, "-c", _MEASURE, *words], stdout=subprocess.PIPE, check=True, cwd=folder)
    return Cost(time.perf_counter() - started, int(done.stdout.split()[-1]) / 2**20)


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
