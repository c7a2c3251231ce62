"""Giving each core its own part of torch's work. For small networks that beats threading each operator."""

import functools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import torch

from isogloss.runtime.machine import core_count, keep_freed_memory


@functools.cache
def _workers() -> ThreadPoolExecutor:
    keep_freed_memory()
    return ThreadPoolExecutor(core_count(), initializer=torch.set_num_threads, initargs=(1,))


def on_cores[T, R](work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Results in order. `work` may not call this itself."""
    return _workers().map(work, items)
