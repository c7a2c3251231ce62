"""Frame-level features that a network makes from those of a store."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch

from isogloss.data.sharded_arks import ShardedArks
from isogloss.did.features.store import FRAMES_A_SECOND, FeatureStore
from isogloss.neural.cores import on_cores
from isogloss.neural.devices import pick_device
from isogloss.runtime.jobs import Job

type Transform = Callable[[np.ndarray], dict[str, np.ndarray]]


class FrameExtractor(ABC):
    def __init__(self, store: FeatureStore, source: str, model: Path, scratch: Path, home: Path) -> None:
        self._source, self._model = store.matrices(source), model
        seconds = {name: self._source.length(name) / FRAMES_A_SECOND for name in store.originals}
        self._arks = ShardedArks(seconds, scratch, home)

    @abstractmethod
    def load(self, model: Path, device: torch.device) -> Transform: ...

    def compute(self, job: Job) -> None:
        transform = self.load(self._model, pick_device(job.gpus, job.number))

        def outcomes(keys: list[str]) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
            return ((key, transform(self._source.rows(key))) for key in keys)

        self._arks.compute(outcomes, on_cores, "extracting", job)

    def write(self, out: Path) -> None:
        self._arks.gather(out)
