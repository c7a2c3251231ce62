"""Training the end-to-end network on any frame-level features."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

from isogloss.did.frames import Frames, Piece
from isogloss.did.settings import NetworkSettings
from isogloss.did.systems.network import Network
from isogloss.neural.batch_parts import summed_in_parts
from isogloss.neural.devices import bf16_on_gpu
from isogloss.neural.training import Batch, Batches, Objective, Schedule, Task, train, trained_part
from isogloss.runtime.jobs import Hardware

_WARMUP = 0.1
_SGD_DECAY, _SGD_DECAY_STEPS = 0.98, 50_000
_VALIDATION_FRAMES, _MOST_VALIDATED = 1000, 4000


class _CrossEntropy(Objective):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def figures(self, **batch: torch.Tensor) -> tuple[dict[str, torch.Tensor], int]:
        def sums(frames: torch.Tensor, lengths: torch.Tensor, classes: torch.Tensor) -> torch.Tensor:
            with bf16_on_gpu(frames.device):
                logits = self.network(frames[:, : int(lengths.max())], lengths).float()
            return torch.stack([F.cross_entropy(logits, classes, reduction="sum"), (logits.argmax(1) != classes).sum()])

        count = len(batch["classes"])
        loss, error = summed_in_parts(sums, self, [batch[name] for name in ("frames", "lengths", "classes")]) / count
        return {"loss": loss, "error": error}, count


@dataclass
class NetworkTraining:
    frames: Frames
    class_of: Mapping[str, int]
    classes: int
    weights: Mapping[str, float]
    """The training keys, and how often each is drawn."""
    held_out: Sequence[str]
    settings: NetworkSettings

    def run(self, scratch: Path, seed: int, gpus: int) -> Network:
        settings = self.settings
        rate = _stepwise if settings.optimizer == "sgd" else None
        state = train(
            self._task,
            Schedule(settings.epochs, _WARMUP, 1, None, settings.average, seed, rate, threads=1),
            scratch,
            Hardware(gpus),
        )
        return trained_part(Network(self.frames.width, settings.shape, self.classes), state)

    def _task(self, device: torch.device) -> Task:
        network = Network(self.frames.width, self.settings.shape, self.classes)
        network.standardise.fit(self.frames, list(self.weights))
        model = _CrossEntropy(network).to(device)
        kind = torch.optim.SGD if self.settings.optimizer == "sgd" else torch.optim.Adam
        optimizer = kind(model.parameters(), self.settings.learning_rate, fused=True)
        training = Batches(functools.lru_cache(2)(self._draw), self._load)
        return Task(model, optimizer, training, Batches(lambda _: self._validation, self._load), "error")

    def _draw(self, seed: int) -> list[list[Piece]]:
        generator, settings = np.random.default_rng(seed), self.settings
        keys, weights = list(self.weights), np.array(list(self.weights.values()))
        batches = []
        for drawn in generator.choice(len(keys), (settings.steps, settings.batch_size), p=weights / weights.sum()):
            pieces = [Piece(keys[number], 0, self.frames.length(keys[number])) for number in drawn]
            if settings.segment_frames:
                to_the_end = generator.random() < settings.remainder_share
                length = min(settings.segment_frames) if to_the_end else generator.choice(settings.segment_frames)
                cut = (self.frames.random_piece(piece.key, int(length), generator) for piece in pieces)
                pieces = [a._replace(stop=b.stop) if to_the_end else a for a, b in zip(cut, pieces, strict=True)]
            batches.append(pieces)
        return batches

    @functools.cached_property
    def _validation(self) -> list[tuple[Piece, ...]]:
        """Long utterances are cut up, since a few dozen decisions could not tell epochs apart."""
        pieces = [piece for key in self.held_out for piece in self.frames.equal_pieces(key, _VALIDATION_FRAMES)]
        pieces = sorted(pieces[:: len(pieces) // _MOST_VALIDATED + 1], key=lambda piece: piece.stop - piece.start)
        return list(itertools.batched(pieces, self.settings.batch_size, strict=False))

    def _load(self, pieces: list[Piece]) -> tuple[list[str], Batch]:
        frames, lengths = map(torch.from_numpy, self.frames.padded(pieces))
        keys = [piece.key for piece in pieces]
        return keys, {"frames": frames, "lengths": lengths, "classes": torch.tensor([self.class_of[k] for k in keys])}


def _stepwise(step: int) -> float:
    return _SGD_DECAY ** (step // _SGD_DECAY_STEPS)
