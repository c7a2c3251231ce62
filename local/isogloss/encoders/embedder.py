"""From clips to pooled vectors, with every core or the GPU kept busy."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import torch

from isogloss.data.audio import SAMPLE_RATE
from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.encoder import Encoder
from isogloss.encoders.loading import load_encoder
from isogloss.encoders.ops import Compute
from isogloss.encoders.pooled import Pooled
from isogloss.encoders.pooling import pool
from isogloss.encoders.precision import choose_precision, length_band
from isogloss.encoders.views import View
from isogloss.machine import core_count, keep_freed_memory

_BATCH_SECONDS = {"cpu": 20.0, "cuda": 120.0}

type _Batch = tuple[list[int], Future[list[Pooled]]]


class Embedder:
    """On the CPU each core runs its own batches, so that results are the same on any number of cores."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        views: Sequence[View],
        precision: str,
        device: torch.device,
        batch_seconds: float | None = None,
    ) -> None:
        self._checkpoint, self._precision, self._device = checkpoint, precision, device
        self._batch_samples = (batch_seconds or _BATCH_SECONDS[device.type]) * SAMPLE_RATE
        self._poolings = {
            layer: [view.pooling for view in own] for layer, own in itertools.groupby(sorted(views), lambda v: v.layer)
        }
        self._top_layer = max(self._poolings)
        self._encoders: dict[str, Encoder] = {}
        self._precisions: dict[int, str] = {}
        keep_freed_memory()

    def embed(self, clips: Sequence[np.ndarray]) -> list[Pooled]:
        """Clips are 16 kHz, and last from 25 ms to 30 s."""
        [(_, pooled)] = self.embed_stream([(None, clips)])
        return pooled

    def embed_stream[T](self, pages: Iterable[tuple[T, Sequence[np.ndarray]]]) -> Iterator[tuple[T, list[Pooled]]]:
        """Each page's tag and vectors, in order. Pages are drawn only as far ahead as the workers need."""
        streams = core_count() if self._device.type == "cpu" else 1
        threads = torch.get_num_threads()
        workers = ThreadPoolExecutor(streams, initializer=torch.set_num_threads, initargs=(1,))
        queued: deque[tuple[T, list[_Batch]]] = deque()
        try:
            for tag, clips in pages:
                queued.append((tag, list(self._submit(workers, clips))))
                while sum(len(batches) or 1 for _, batches in itertools.islice(queued, 1, None)) >= 2 * streams:
                    yield _collect(*queued.popleft())
            while queued:
                yield _collect(*queued.popleft())
        finally:
            workers.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)

    def _submit(self, workers: ThreadPoolExecutor, clips: Sequence[np.ndarray]) -> Iterator[_Batch]:
        # Attention takes equally long clips together.
        order = sorted(range(len(clips)), key=lambda index: -len(clips[index]))
        for precision, same in itertools.groupby(order, lambda index: self.precision_for(len(clips[index]))):
            for batch in self._batches(list(same), clips):
                yield batch, workers.submit(self._pool, self._load(precision), [clips[index] for index in batch])

    def _batches(self, indices: list[int], clips: Sequence[np.ndarray]) -> Iterator[list[int]]:
        """Batches of about equal size, since a small last one would waste a pass over the weights."""
        sizes = np.array([len(clips[index]) for index in indices])
        count = np.ceil(sizes.sum() / self._batch_samples)
        numbers = (sizes.cumsum() - sizes / 2) * count // sizes.sum()
        for number in np.unique(numbers):
            yield np.compress(numbers == number, indices).tolist()

    def precision_for(self, samples: int) -> str:
        band = length_band(samples)
        if band not in self._precisions:
            self._precisions[band] = (
                choose_precision(self._checkpoint, self._top_layer, self._device, band, self._load)
                if self._precision == "auto"
                else self._precision
            )
            # A trial loads both precisions, and only one is kept.
            self._encoders = {name: one for name, one in self._encoders.items() if name in self._precisions.values()}
        return self._precisions[band]

    def _load(self, precision: str) -> Encoder:
        if precision not in self._encoders:
            compute = Compute(self._device, precision)
            self._encoders[precision] = load_encoder(self._checkpoint, self._top_layer, compute)
        return self._encoders[precision]

    def _pool(self, encoder: Encoder, clips: list[np.ndarray]) -> list[Pooled]:
        lengths = [encoder.frame_count(len(clip)) for clip in clips]
        on_device = {
            View(layer, pooling): vectors
            for layer, state in enumerate(encoder.hidden_states(clips))
            if layer in self._poolings
            for pooling, vectors in pool(state, lengths, self._poolings[layer]).items()
        }
        # One copy from the device for the whole batch.
        joined = torch.cat(list(on_device.values()), dim=1).cpu().numpy()
        by_view = np.split(joined, np.cumsum([vectors.shape[1] for vectors in on_device.values()])[:-1], axis=1)
        by_clip = zip(lengths, *by_view, strict=True)
        return [Pooled(frames, dict(zip(on_device, rows, strict=True))) for frames, *rows in by_clip]


def _collect[T](tag: T, batches: list[_Batch]) -> tuple[T, list[Pooled]]:
    found = {index: pooled for batch, done in batches for index, pooled in zip(batch, done.result(), strict=True)}
    return tag, [found[index] for index in range(len(found))]
