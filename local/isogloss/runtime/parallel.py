"""Sharing numerical work among the cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from isogloss.runtime.machine import core_count, die_with_parent

# Each task holds its own data, so memory grows with this.
_MOST_AT_ONCE = 8


def parallel_map[T, R](work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Results in order. A task gets one core: that beats threaded BLAS, and any number of cores gives one result."""
    with threadpool_limits(1):
        pool = ThreadPoolExecutor(min(core_count(), _MOST_AT_ONCE), initializer=threadpool_limits, initargs=(1,))
        try:
            yield from pool.map(work, items)
        finally:
            pool.shutdown(cancel_futures=True)


def process_map[T, R](work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """As `parallel_map`, for work in such small steps that threads would wait on one another. It starts in seconds."""
    from joblib import Parallel, delayed, parallel_config

    with parallel_config("loky", inner_max_num_threads=1, initializer=die_with_parent), threadpool_limits(1):
        yield from Parallel(min(core_count(), _MOST_AT_ONCE), return_as="generator")(map(delayed(work), items))


def ahead[T, R](work: Callable[[T], R], items: Iterable[T], threads: int = 1) -> Iterator[R]:
    """Results in order, worked out while the caller is busy. Only `threads` of them are held in advance."""
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, items, buffersize=threads)
