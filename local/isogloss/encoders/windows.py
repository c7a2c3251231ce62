"""Encoding a corpus shard by shard, with decoding, the encoder and saving all busy at once."""

import functools
import itertools
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isogloss.audio.segments import AudioSegment, SegmentReader
from isogloss.runtime.jobs import Job, Shards
from isogloss.runtime.machine import core_count
from isogloss.runtime.parallel import ahead

if TYPE_CHECKING:
    from isogloss.encoders.runner import Runner

# A GPU needs larger batches than one shard makes, and several threads to decode and save for it.
_SHARDS_FOR_GPU, _MOST_HELPERS = 8, 4

type Clips = list[np.ndarray | str]
"""Each window's samples, or its reason for having none."""
type _Encoded[R] = tuple[int, Clips, list[R]]


class Window(NamedTuple):
    """An utterance, or a part of one that is too long for an encoder."""

    utterance: str
    segment: AudioSegment


def shards_of(windows: Iterable[Window], folder: Path) -> Shards[Window]:
    return Shards.by_duration([(window, window.segment.seconds) for window in windows], folder)


def encode[R](
    shards: Shards[Window], runner: Runner[R], save: Callable[[Path, Clips, list[R]], None], label: str, job: Job
) -> None:
    """`save` gets a shard's clips, and the results of those with samples."""
    on_gpu = runner.device.type == "cuda"
    together, helpers = (_SHARDS_FOR_GPU, min(core_count(), _MOST_HELPERS)) if on_gpu else (1, 1)

    def store(encoded: _Encoded[R]) -> int:
        number, clips, results = encoded
        with shards.writing(number) as path:
            save(path, clips, results)
        return number

    def work(due: list[int]) -> Iterator[int]:
        with closing(_decoded(shards, due, helpers)) as decoded:
            yield from ahead(store, _encoded(runner, itertools.batched(due, together, strict=False), decoded), helpers)

    shards.compute(job, label, work, together)


def usable(clips: Iterable[np.ndarray | str]) -> list[np.ndarray]:
    return [clip for clip in clips if not isinstance(clip, str)]


def _decoded(shards: Shards[Window], numbers: list[int], threads: int) -> Generator[Clips]:
    with ExitStack() as stack:
        reader_of = functools.cache(lambda _thread: stack.enter_context(SegmentReader()))

        def decode(number: int) -> Clips:
            return reader_of(threading.get_ident()).read_all(window.segment for window in shards.items[number])

        yield from ahead(decode, numbers, threads)


def _encoded[R](
    runner: Runner[R], groups: Iterable[tuple[int, ...]], decoded: Iterator[Clips]
) -> Iterator[_Encoded[R]]:
    pages = ({number: next(decoded) for number in group} for group in groups)
    for page, results in runner.stream((page, usable(itertools.chain(*page.values()))) for page in pages):
        rest = iter(results)
        for number, clips in page.items():
            yield number, clips, list(itertools.islice(rest, len(usable(clips))))
