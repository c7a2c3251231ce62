"""Running an encoder over clips in batches, with every core or the GPU kept busy."""

import itertools
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple

import numpy as np
import torch

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.families.encoder import Encoder, Overflow
from isogloss.encoders.families.loading import load_encoder
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.precision import choose_precision, length_band
from isogloss.errors import IsoglossError
from isogloss.runtime.machine import core_count, keep_freed_memory

_BATCH_SECONDS = {"cpu": 20.0, "cuda": 512.0}
_FEWEST_SHARED_SECONDS = 4
# While the GPU runs one batch, the next is prepared and copied to it, and the last is copied back.
_GPU_STREAMS = 3


class _Batch[R](NamedTuple):
    indices: list[int]
    encoder: Encoder
    clips: list[np.ndarray]
    attempt: Future[list[R] | None]


class Runner[R](ABC):
    """On the CPU each core runs its own batches, so that results are the same on any number of cores."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        top_layer: int,
        precision: str,
        device: torch.device,
    ) -> None:
        self._checkpoint, self._top_layer, self._precision, self.device = checkpoint, top_layer, precision, device
        self._batch_samples = _BATCH_SECONDS[device.type] * SAMPLE_RATE
        self._encoders: dict[str, Encoder] = {}
        self._precisions: dict[int, str] = {}
        # Each stream has its own pool of memory, so they last as long as the runner.
        self._cuda_streams = [torch.cuda.Stream(device) for _ in range(_GPU_STREAMS * (device.type == "cuda"))]
        keep_freed_memory()

    @abstractmethod
    def process(self, encoder: Encoder, clips: list[np.ndarray]) -> list[R]:
        """One batch's results, clip by clip."""

    def run(self, clips: Sequence[np.ndarray]) -> list[R]:
        """Clips are 16 kHz, and last from 25 ms to 30 s."""
        [(_, results)] = self.stream([(None, clips)])
        return results

    def stream[T](self, pages: Iterable[tuple[T, Sequence[np.ndarray]]]) -> Iterator[tuple[T, list[R]]]:
        """Each page's tag and results, in order. Pages are drawn only as far ahead as the workers need."""
        streams, threads = len(self._cuda_streams) or core_count(), torch.get_num_threads()
        workers = ThreadPoolExecutor(streams, initializer=_begin_worker, initargs=(list(self._cuda_streams),))
        queued: deque[tuple[T, list[_Batch[R]]]] = deque()
        try:
            for tag, clips in pages:
                queued.append((tag, list(self._submit(workers, clips))))
                while sum(len(batches) or 1 for _, batches in itertools.islice(queued, 1, None)) >= 2 * streams:
                    yield self._collect(queued)
            while queued:
                yield self._collect(queued)
        finally:
            workers.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)

    def _submit(self, workers: ThreadPoolExecutor, clips: Sequence[np.ndarray]) -> Iterator[_Batch[R]]:
        # Attention takes equally long clips together.
        order = sorted(range(len(clips)), key=lambda index: -len(clips[index]))
        for precision, same in itertools.groupby(order, lambda index: self.precision_for(len(clips[index]))):
            for batch in self._batches(list(same), clips):
                work = self._load(precision), [clips[index] for index in batch]
                yield _Batch(batch, *work, workers.submit(self._attempt, *work))

    def _collect[T](self, queued: deque[tuple[T, list[_Batch[R]]]]) -> tuple[T, list[R]]:
        """The first page. A batch that failed is redone once all others have ended, and their memory is free."""
        tag, batches = queued.popleft()
        found: dict[int, R] = {}
        for batch in batches:
            if (results := batch.attempt.result()) is None:
                wait(other.attempt for other in itertools.chain(batches, *(later for _, later in queued)))
                results = self._redone(batch.encoder, batch.clips)
            found.update(zip(batch.indices, results, strict=True))
        return tag, [found[index] for index in range(len(found))]

    def _attempt(self, encoder: Encoder, clips: list[np.ndarray]) -> list[R] | None:
        """After running out of memory, later batches are half the size."""
        try:
            return self.process(encoder, clips)
        except Overflow:
            return None
        except torch.OutOfMemoryError:
            self._batch_samples = min(self._batch_samples, sum(map(len, clips)) / 2)
            return None

    def _redone(self, encoder: Encoder, clips: list[np.ndarray]) -> list[R]:
        """Halving finds the parts that fit the memory, and the clips that need fp32."""
        if len(clips) > 1:
            halves = clips[: len(clips) // 2], clips[len(clips) // 2 :]
            return [one for half in halves for one in self._attempt(encoder, half) or self._redone(encoder, half)]
        try:
            return self.process(encoder, clips)
        except Overflow:
            return self._redone(self._load("fp32"), clips)
        except torch.OutOfMemoryError:
            raise IsoglossError("one clip does not fit the GPU's free memory. Free it, or use --ngpu 0.") from None

    def _batches(self, indices: list[int], clips: Sequence[np.ndarray]) -> Iterator[list[int]]:
        """Batches of about equal size, since a small last one would waste a pass over the weights."""
        sizes = np.array([len(clips[index]) for index in indices])
        count = np.ceil(sizes.sum() / self._batch_samples)
        # An odd one out would leave a core idle at the end, and a single one would throughout.
        count += count % 2 and sizes.sum() > _FEWEST_SHARED_SECONDS * SAMPLE_RATE
        numbers = (sizes.cumsum() - sizes / 2) * count // sizes.sum()
        for number in np.unique(numbers):
            yield np.compress(numbers == number, indices).tolist()

    def precision_for(self, samples: int) -> str:
        band = length_band(samples)
        if band not in self._precisions:
            trial = self._checkpoint, self._top_layer, self.device, band, self._load
            self._precisions[band] = choose_precision(self._precision, *trial)
            # A trial loads both precisions, and only one is kept.
            self._encoders = {name: one for name, one in self._encoders.items() if name in self._precisions.values()}
        return self._precisions[band]

    def _load(self, precision: str) -> Encoder:
        if precision not in self._encoders:
            compute = Compute(self.device, precision)
            self._encoders[precision] = load_encoder(self._checkpoint, self._top_layer, compute)
            if self._cuda_streams:
                torch.cuda.current_stream(self.device).synchronize()
        return self._encoders[precision]


def to_host(results: torch.Tensor) -> np.ndarray:
    if results.is_cuda:
        results = results.to("cpu", non_blocking=True)
        torch.cuda.current_stream().synchronize()
    return results.numpy()


def _begin_worker(free_streams: list[torch.cuda.Stream]) -> None:
    torch.set_num_threads(1)
    if free_streams:
        torch.cuda.set_device((stream := free_streams.pop()).device)
        torch.cuda.set_stream(stream)
