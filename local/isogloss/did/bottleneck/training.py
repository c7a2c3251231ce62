"""Training the bottleneck network, on labels that a Gaussian mixture gives each batch."""

import functools
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from torch import nn

from isogloss.data.models import save_weights, write_description
from isogloss.did.bottleneck.network import Bottleneck, Description
from isogloss.did.bottleneck.settings import BottleneckSettings
from isogloss.did.frames import Frames, Piece
from isogloss.neural.batch_parts import summed_in_parts
from isogloss.neural.devices import bf16_on_gpu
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

_FRAMES_A_COMPONENT, _EM_ITERATIONS = 200, 20
_PIECES, _PIECE_FRAMES, _VALIDATION_BATCHES = 16, 100, 20
_WARMUP = 0.05


class _BestGaussian(Objective):
    linear: torch.Tensor
    quadratic: torch.Tensor
    constant: torch.Tensor

    def __init__(self, mixture: GaussianMixture, settings: BottleneckSettings) -> None:
        super().__init__()
        means, precisions, shape = mixture.means_, mixture.precisions_, settings.shape
        self.network = Bottleneck(means.shape[1], shape)
        self.head = nn.Sequential(
            nn.Linear(shape.bottleneck, shape.width), nn.ReLU(), nn.Linear(shape.width, len(means))
        )
        constant = np.log(mixture.weights_) + (np.log(precisions) - means**2 * precisions).sum(1) / 2
        for name, part in {"linear": means * precisions, "quadratic": -precisions / 2, "constant": constant}.items():
            self.register_buffer(name, torch.tensor(part, dtype=torch.float32))

    def labels(self, frames: torch.Tensor) -> torch.Tensor:
        return (F.linear(frames, self.linear, self.constant) + F.linear(frames**2, self.quadratic)).argmax(-1)

    def figures(self, **batch: torch.Tensor) -> tuple[dict[str, torch.Tensor], int]:
        def sums(frames: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
            real = torch.arange(frames.shape[1], device=frames.device) < lengths[:, None]
            with bf16_on_gpu(frames.device):
                logits = self.head(self.network(frames)[real]).float()
            return F.cross_entropy(logits, self.labels(frames[real]), reduction="sum")[None]

        count = int(batch["lengths"].sum())
        return {"loss": summed_in_parts(sums, self, (batch["frames"], batch["lengths"]))[0] / count}, count


def train_bottleneck(
    frames: Frames,
    keys: Sequence[str],
    settings: BottleneckSettings,
    scratch: Path,
    out: Path,
    seed: int,
    hardware: Hardware,
) -> None:
    mixture = GaussianMixture(
        settings.components, covariance_type="diag", reg_covar=1e-3, max_iter=_EM_ITERATIONS, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(frames.sample(keys, _FRAMES_A_COMPONENT * settings.components).astype(float))
    schedule = Schedule(settings.epochs, _WARMUP, 1, None, 1, seed, threads=1)
    state = train(functools.partial(_task, frames, keys, mixture, settings), schedule, scratch, hardware)
    save_weights(out, trained_part(Bottleneck(frames.width, settings.shape), state))
    write_description(out, Description(bins=frames.width, shape=settings.shape))


def _task(
    frames: Frames, keys: Sequence[str], mixture: GaussianMixture, settings: BottleneckSettings, device: torch.device
) -> Task:
    def draw(keys: Sequence[str], steps: int, seed: int) -> list[list[Piece]]:
        generator = np.random.default_rng(seed)
        drawn = generator.integers(len(keys), size=(steps, _PIECES))
        return [[frames.random_piece(keys[n], _PIECE_FRAMES, generator) for n in batch] for batch in drawn]

    def load(pieces: list[Piece]) -> tuple[list[str], Batch]:
        padded, lengths = map(torch.from_numpy, frames.padded(pieces))
        return [piece.key for piece in pieces], {"frames": padded, "lengths": lengths}

    keys, validating = hold_out_for_validation(keys)
    model = _BestGaussian(mixture, settings).to(device)
    optimizer = torch.optim.Adam(model.parameters(), settings.learning_rate, fused=True)
    training = Batches(functools.partial(draw, keys, settings.steps), load)
    return Task(model, optimizer, training, Batches(lambda _: draw(validating, _VALIDATION_BATCHES, 0), load), "loss")
