"""What this process may use of the machine."""

import ctypes
import os
import platform
import signal
import sys
from pathlib import Path

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_PR_SET_PDEATHSIG = 1
_SHAPES_A_CORE = 32


def core_count() -> int:
    """The cores open to this process, or its share of them where OMP_NUM_THREADS or Slurm sets one."""
    cores = os.process_cpu_count() or 1
    shares = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK"))
    return min([cores, *(int(share) for share in shares if share.isdecimal() and int(share))])


def isogloss_program() -> str:
    """The `isogloss` command by its full path, since a job may not get this PATH."""
    return str(Path(sys.executable).with_name("isogloss"))


def path_with_this_python() -> str:
    return f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "isogloss"


def keep_freed_memory() -> None:
    """glibc hands large blocks back to the kernel, so each layer's activations would be paged in anew."""
    # oneDNN keeps a kernel for each shape, and each pins a part of the heap. One batch's shapes are enough.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", str(_SHAPES_A_CORE * core_count()))
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 512 << 20)


def die_with_parent() -> None:
    """So that killing a run leaves no job behind. It lasts through exec. Only Linux offers it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
