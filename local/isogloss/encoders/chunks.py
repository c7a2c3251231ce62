"""Encoding a corpus in chunks that survive a crash and can be shared among jobs."""

import logging
import math
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isogloss.data.selection import balanced_runs
from isogloss.data.stretches import Stretch, StretchReader
from isogloss.progress import Progress

if TYPE_CHECKING:
    from isogloss.encoders.runner import Runner

_CHUNK_SECONDS = 120.0
# Very short clips would otherwise make chunks that hold more vectors than audio.
_CHUNK_WINDOWS = 512
log = logging.getLogger(__name__)


class Window(NamedTuple):
    """An utterance, or a part of one that is too long for an encoder."""

    utterance: str
    stretch: Stretch


class Chunks:
    """Chunks depend on the windows alone, so neither the number of jobs nor a restart changes a result."""

    def __init__(self, windows: Iterable[Window], scratch: Path) -> None:
        self._scratch = scratch
        self.windows: list[list[Window]] = []
        seconds = math.inf
        for window in windows:
            if seconds + window.stretch.seconds > _CHUNK_SECONDS + 1e-3 or len(self.windows[-1]) == _CHUNK_WINDOWS:
                self.windows.append([])
                seconds = 0
            self.windows[-1].append(window)
            seconds += window.stretch.seconds

    def path(self, number: int) -> Path:
        return self._scratch / f"{number}.safetensors"

    def compute[R](
        self,
        runner: "Runner[R]",
        save: Callable[[Path, list[np.ndarray | str], list[R]], None],
        label: str,
        job: int,
        jobs: int,
    ) -> None:
        """Do those of this job's chunks that are not yet on disk.

        `save` gets each window's samples or its reason for having none, and the results of those with samples.
        """
        seconds = [sum(window.stretch.seconds for window in chunk) for chunk in self.windows]
        mine = balanced_runs(seconds, jobs)[job - 1]
        waiting = [number for number in mine if not self.path(number).exists()]
        log.info("This job has %d of its %d chunks left", len(waiting), len(mine))
        total, left = (sum(seconds[number] for number in numbers) for numbers in (mine, waiting))
        self._scratch.mkdir(parents=True, exist_ok=True)
        with StretchReader() as reader, Progress(label, total, "s of audio", total - left) as progress:
            decoded = ((number, reader.read_all(w.stretch for w in self.windows[number])) for number in waiting)
            pages = (((n, clips), [clip for clip in clips if not isinstance(clip, str)]) for n, clips in decoded)
            for (number, clips), results in runner.stream(pages):
                save(aside := self.path(number).with_suffix(f".{os.getpid()}.tmp"), clips, results)
                aside.replace(self.path(number))
                progress.advance(seconds[number])
