"""Training with hierarchical sampling: each epoch draws utterances, resets their s-vectors, and learns from them."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from isogloss.data.models import save_weights, write_description
from isogloss.did.fhvae.network import SEGMENT_FRAMES, Description, Fhvae, segment_count, svector
from isogloss.did.fhvae.settings import FhvaeSettings
from isogloss.did.frames import Frames, Piece
from isogloss.neural.batch_parts import summed_in_parts
from isogloss.neural.cores import on_cores
from isogloss.neural.devices import has_native_bf16
from isogloss.neural.training import (
    Batch,
    Batches,
    Objective,
    Schedule,
    Task,
    hold_out_for_validation,
    train,
    trained_part,
)
from isogloss.runtime.jobs import Hardware

_FEWEST_ROWS = 64
# This many segments stand for a longer utterance, in its s-vector and in validation.
_MOST_SEGMENTS = 256


class LowerBound(Objective):
    def __init__(self, network: Fhvae, table_rows: int, settings: FhvaeSettings) -> None:
        super().__init__()
        self.network, self._weight = network, settings.discriminative_weight
        self.table = nn.Parameter(torch.zeros(table_rows, settings.shape.latent))
        if settings.precision == "auto" and has_native_bf16(torch.device("cpu")):
            for lstm in (network.z1.lstm, network.z2.lstm, network.decoder):
                lstm.products = torch.bfloat16

    def figures(self, **batch: torch.Tensor) -> tuple[dict[str, torch.Tensor], int]:
        """In validation a batch is one utterance, which has no row in the table. Its loss is the bound alone."""
        segments, counts = batch["segments"], batch["counts"]
        table = self.table if self.training else self.svector(segments, int(batch["frames"]))[None]

        def sums(*part: torch.Tensor) -> torch.Tensor:
            terms = self.network.terms(part[0], part[1], part[2], part[3], table)
            bound, discriminative = terms.lower_bound.sum(), terms.discriminative.sum()
            return torch.stack([-bound - self._weight * discriminative, bound, discriminative])

        noise = torch.randn(len(segments), 2, table.shape[1], device=segments.device)
        means = summed_in_parts(sums, self, (segments, noise, batch["rows"], counts), _FEWEST_ROWS) / len(segments)
        return dict(zip(("loss", "lower_bound", "discriminative"), means, strict=True)), len(segments)

    @torch.no_grad()
    def svector(self, segments: torch.Tensor, frames: int) -> torch.Tensor:
        standard = self.network.standardise(segments.to(self.table.device))
        return svector(self.network.z2(standard.transpose(0, 1)).mean, frames)


class _Sampling:
    """A key is an epoch's seed and a step, so that a resumed run draws what an unbroken one would."""

    def __init__(self, model: LowerBound, frames: Frames, keys: Sequence[str], settings: FhvaeSettings) -> None:
        self._model, self._frames, self._keys, self._batch_size = model, frames, keys, settings.batch_size
        self._counts = np.array([segment_count(frames.length(key)) for key in keys])
        self._steps = settings.steps or math.ceil(self._counts.mean() * len(model.table) / settings.batch_size)
        self._seed: int | None = None

    def draw(self, seed: int) -> list[list[tuple[int, int]]]:
        return [[(seed, step)] for step in range(self._steps)]

    def load(self, keys: list[tuple[int, int]]) -> tuple[list[str], Batch]:
        [(seed, step)] = keys
        if seed != self._seed:
            self._begin(seed)
        generator, counts = np.random.default_rng([seed, step]), self._counts[self._drawn]
        rows = generator.choice(len(counts), self._batch_size, p=counts / counts.sum())
        pieces = [self._frames.random_piece(self._keys[n], SEGMENT_FRAMES, generator) for n in self._drawn[rows]]
        batch = {"segments": self._frames.padded(pieces)[0], "rows": rows, "counts": counts[rows]}
        return [piece.key for piece in pieces], {name: torch.from_numpy(array) for name, array in batch.items()}

    def whole(self, keys: list[str]) -> tuple[list[str], Batch]:
        """One utterance's segments, back to back or evenly spread."""
        [key] = keys
        length = self._frames.length(key)
        starts = np.linspace(0, length - SEGMENT_FRAMES, min(length // SEGMENT_FRAMES, _MOST_SEGMENTS)).astype(int)
        segments, _ = self._frames.padded([Piece(key, start, start + SEGMENT_FRAMES) for start in starts])
        return keys, {
            "segments": torch.from_numpy(segments),
            "rows": torch.zeros(len(starts), dtype=torch.long),
            "counts": torch.full((len(starts),), segment_count(length)),
            "frames": torch.tensor(length),
        }

    def _begin(self, seed: int) -> None:
        def estimate(number: int) -> torch.Tensor:
            _, batch = self.whole([self._keys[number]])
            return self._model.svector(batch["segments"], int(batch["frames"]))

        self._seed = seed
        self._drawn = np.random.default_rng(seed).choice(len(self._keys), len(self._model.table), replace=False)
        self._model.table.data.copy_(torch.stack(list(on_cores(estimate, self._drawn))))


def train_fhvae(
    frames: Frames,
    keys: Sequence[str],
    settings: FhvaeSettings,
    scratch: Path,
    out: Path,
    seed: int,
    hardware: Hardware,
) -> None:
    rate = None if settings.decay else _constant
    schedule = Schedule(settings.epochs, 0.02, 1, settings.patience, 1, seed, rate, clip=math.inf, threads=1)
    state = train(functools.partial(_task, frames, keys, settings), schedule, scratch, hardware)
    save_weights(out, trained_part(Fhvae(frames.width, settings.shape), state))
    chosen = settings.model_dump(include={"shape", "log_variance", "precision"})
    write_description(out, Description(bins=frames.width, **chosen))


def _constant(_step: int) -> float:
    return 1.0


def _task(frames: Frames, keys: Sequence[str], settings: FhvaeSettings, device: torch.device) -> Task:
    keys, validating = hold_out_for_validation(keys)
    network = Fhvae(frames.width, settings.shape)
    network.standardise.fit(frames, keys)
    model = LowerBound(network, min(settings.table_rows, len(keys)), settings).to(device)
    optimizer = torch.optim.Adam(model.parameters(), settings.learning_rate, betas=(0.95, 0.999), fused=True)
    sampling = _Sampling(model, frames, keys, settings)
    validation = Batches(lambda _: [[key] for key in validating], sampling.whole)
    return Task(model, optimizer, Batches(sampling.draw, sampling.load), validation, "loss")
