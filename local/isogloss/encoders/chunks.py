"""Encoding a corpus in chunks that survive a crash and can be shared among jobs."""

import functools
import itertools
import logging
import math
import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isogloss.audio.segments import AudioSegment, SegmentReader
from isogloss.data.selection import balanced_runs
from isogloss.runtime.machine import core_count
from isogloss.runtime.parallel import ahead
from isogloss.runtime.progress import Progress

if TYPE_CHECKING:
    from isogloss.encoders.runner import Runner

_CHUNK_SECONDS = 120.0
# Very short clips would otherwise make chunks that hold more vectors than audio.
_CHUNK_WINDOWS = 512
# A GPU needs larger batches than one chunk makes, and several threads to decode and save for it.
_CHUNKS_FOR_GPU, _MOST_HELPERS = 8, 4
log = logging.getLogger(__name__)

type _Clips = list[np.ndarray | str]


class Window(NamedTuple):
    """An utterance, or a part of one that is too long for an encoder."""

    utterance: str
    segment: AudioSegment


class Chunks:
    """Chunks depend on the windows alone, so neither the number of jobs nor a restart changes a result."""

    def __init__(self, windows: Iterable[Window], scratch: Path) -> None:
        self._scratch = scratch
        self.windows: list[list[Window]] = []
        seconds = math.inf
        for window in windows:
            if seconds + window.segment.seconds > _CHUNK_SECONDS + 1e-3 or len(self.windows[-1]) == _CHUNK_WINDOWS:
                self.windows.append([])
                seconds = 0
            self.windows[-1].append(window)
            seconds += window.segment.seconds

    def path(self, number: int) -> Path:
        return self._scratch / f"{number}.safetensors"

    def compute[R](
        self,
        runner: Runner[R],
        save: Callable[[Path, _Clips, list[R]], None],
        label: str,
        job: int,
        jobs: int,
    ) -> None:
        """Do those of this job's chunks that are not yet on disk.

        `save` gets each window's samples or its reason for having none, and the results of those with samples.
        """
        on_gpu = runner.device.type == "cuda"
        groups = list(itertools.batched(range(len(self.windows)), _CHUNKS_FOR_GPU if on_gpu else 1, strict=False))
        mine = [groups[n] for n in balanced_runs(list(map(self._seconds, groups)), jobs)[job - 1]]
        waiting = [group for group in mine if not all(self.path(number).exists() for number in group)]
        due, own = (list(itertools.chain(*some)) for some in (waiting, mine))
        log.info("This job has %d of its %d chunks left", len(due), len(own))
        self._scratch.mkdir(parents=True, exist_ok=True)
        helpers = min(core_count(), _MOST_HELPERS) if on_gpu else 1

        def store(chunk: tuple[int, _Clips, list[R]]) -> int:
            number, clips, results = chunk
            save(staging := self.path(number).with_suffix(f".{os.getpid()}.tmp"), clips, results)
            staging.replace(self.path(number))
            return number

        total, left = self._seconds(own), self._seconds(due)
        with closing(self._decoded(due, helpers)) as decoded, Progress(label, total, "s of audio", total - left) as bar:
            for number in ahead(store, _encoded(runner, waiting, decoded), helpers):
                bar.advance(self._seconds([number]))

    def _seconds(self, numbers: Iterable[int]) -> float:
        return sum(window.segment.seconds for number in numbers for window in self.windows[number])

    def _decoded(self, numbers: list[int], threads: int) -> Generator[_Clips]:
        with ExitStack() as stack:
            own_reader = functools.cache(lambda _thread: stack.enter_context(SegmentReader()))

            def decode(number: int) -> _Clips:
                return own_reader(threading.get_ident()).read_all(window.segment for window in self.windows[number])

            yield from ahead(decode, numbers, threads)


def _encoded[R](
    runner: Runner[R], groups: list[tuple[int, ...]], decoded: Iterator[_Clips]
) -> Iterator[tuple[int, _Clips, list[R]]]:
    pages = ({number: next(decoded) for number in group} for group in groups)
    for page, results in runner.stream((page, _usable(itertools.chain(*page.values()))) for page in pages):
        rest = iter(results)
        for number, clips in page.items():
            yield number, clips, list(itertools.islice(rest, len(_usable(clips))))


def _usable(clips: Iterable[np.ndarray | str]) -> list[np.ndarray]:
    return [clip for clip in clips if not isinstance(clip, str)]
