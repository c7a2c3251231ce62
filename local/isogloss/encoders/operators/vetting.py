"""A custom kernel is used only once it has given what torch's own operators give."""

import functools
import logging
import os
import shutil
import sysconfig
import threading
from collections.abc import Callable, Hashable
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import torch

# Of a row's length. Two ways of rounding to bf16 differ by a fifth of this.
_TOLERANCE = 0.03
_passed: set[Hashable] = set()
_vetting = threading.Lock()
declined: set[str] = set()
"""The kernels that torch stands in for, until the process ends."""
log = logging.getLogger(__name__)

type _Result = torch.Tensor | tuple[torch.Tensor, ...]


def by_kernel[R: _Result](name: str, form: Hashable, launch: Callable[[ModuleType], R], plain: Callable[[], R]) -> R:
    """`launch(kernels)`, or `plain()` if that kernel fails or differs. Each `form` of it is compared on first use."""
    if name in declined or not (kernels := _kernels()):
        return plain()
    try:
        result = launch(kernels)
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # Triton's compiler, its C compiler and the driver share no class of errors.
        _decline(name, f"failed ({type(error).__name__}: {str(error).strip().rpartition('\n')[2]})")
        return plain()
    if (name, form) in _passed:
        return result
    expected = plain()
    pairs = list(zip(_tensors(result), _tensors(expected), strict=True))
    # A batch that overflows says nothing about the kernel.
    if not all(theirs.isfinite().all() for _, theirs in pairs):
        return expected
    if not all(_is_close(*pair) for pair in pairs):
        _decline(name, "gave other results than torch")
        return expected
    _passed.add((name, form))
    return result


def lacking_for_triton() -> str | None:
    """Triton builds its launcher with a C compiler, against Python's headers."""
    if not find_spec("triton"):
        return "the package triton"
    if os.environ.get("TRITON_INTERPRET") == "1":
        return None
    if not any(map(shutil.which, [os.environ["CC"]] if "CC" in os.environ else ["gcc", "clang"])):
        return "gcc or clang"
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return f"Python.h (python{sysconfig.get_python_version()}-dev on Debian)"
    return None


def _kernels() -> ModuleType | None:
    with _vetting:
        return _imported_kernels()


@functools.cache
def _imported_kernels() -> ModuleType | None:
    if lacking := lacking_for_triton():
        log.warning("This machine lacks %s, so the GPU uses torch's slower operators. Install it for speed", lacking)
        return None
    try:
        from isogloss.encoders.operators import kernels
    except (ImportError, OSError) as error:
        log.warning("Triton did not load (%s), so the GPU uses torch's slower operators", error)
        return None
    return kernels


def _decline(name: str, cause: str) -> None:
    with _vetting:
        if name not in declined:
            declined.add(name)
            log.warning("The GPU kernel `%s` %s, so torch's slower operators take its place", name, cause)


def _tensors(result: _Result) -> tuple[torch.Tensor, ...]:
    return result if isinstance(result, tuple) else (result,)


def _is_close(ours: torch.Tensor, theirs: torch.Tensor) -> bool:
    """Row by row, so that a fault at one clip's edge shows."""
    errors, lengths = (ours.float() - theirs.float()).norm(dim=-1), theirs.float().norm(dim=-1)
    return bool((errors <= _TOLERANCE * lengths.clamp_min(lengths.mean())).all())
