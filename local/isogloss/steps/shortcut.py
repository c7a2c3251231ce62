"""Answering a repeated command without reading its settings, which takes most of a check's time.

When a full check finds a command's stamps current, the sizes and dates of all that it looked at go into the cache.
While these are the same, so is the answer. Anything else, such as a deleted cache, leads to the full check.
"""

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss import ROOT
from isogloss.errors import IsoglossError
from isogloss.runtime.code import sources_of
from isogloss.runtime.digests import audio_state, digest, folder_state, size_and_time
from isogloss.runtime.machine import cache_folder
from isogloss.runtime.text import read_json, write_json
from isogloss.steps.inputs import scp_values
from isogloss.steps.stamps import read_stamp

if TYPE_CHECKING:
    from isogloss.steps.step import Step

# These decide which encoder a hub id means.
_HUB_VARIABLES = ("HF_HOME", "HF_HUB_CACHE")


def _output_state(stamp_path: Path) -> str:
    names = stamp["files"] if (stamp := read_stamp(stamp_path)) else {}
    return digest([size_and_time(stamp_path), *(size_and_time(f"{stamp_path.parent}/{name}") for name in names)])


_LOOKS: dict[str, Callable[[Path], object]] = {
    "file": size_and_time,
    "folder": lambda folder: folder.is_dir() and [str(folder.resolve()), folder_state(folder)],
    "listed": lambda scp: audio_state(scp_values(scp)),
    "output": lambda stamp: [str(stamp.resolve()), _output_state(stamp)],
}


def known_current(words: Sequence[str]) -> str | None:
    """The output folder, if nothing has changed since the command was last found current."""
    with contextlib.suppress(OSError, IsoglossError, KeyError):
        note = read_json(_note_of(words))
        if all(_LOOKS[kind](Path(path)) == seen for kind, path, seen in note["seen"]):
            return str(note["out"])
    return None


def note_if_current(words: Sequence[str], steps: Sequence[Step]) -> None:
    """`steps` are newly made from `words`. They are checked after the look, so no change can slip between the two."""
    looks = {("folder", ROOT / "conf")}
    for step in steps:
        files = [*step.conf.files, *sources_of(step.code), *step.inputs.files.values(), step.output.staging]
        looks |= {("output", step.output.stamp_path), *(("file", path) for path in files), *step.inputs.looked_at()}
    seen = [(kind, str(path), _LOOKS[kind](path)) for kind, path in looks]
    if not any(step.why_due() for step in steps):
        # It only saves time, so a read-only home must not stop the command.
        with contextlib.suppress(OSError):
            write_json(_note_of(words), {"out": str(steps[0].out), "seen": seen})


def _note_of(words: Sequence[str]) -> Path:
    """All jobs of a command share one."""
    shared = [word for before, word in zip(["", *words], words, strict=False) if before != "--job"]
    return cache_folder() / "current" / digest([str(ROOT), os.getcwd(), shared, *map(os.environ.get, _HUB_VARIABLES)])
