"""The two encoders, the decoder, and the terms of the discriminative segment lower bound."""

import math
from pathlib import Path
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from pydantic import BaseModel
from torch import nn

from isogloss.data.models import read_description, with_weights
from isogloss.did.fhvae.lstm import Lstm
from isogloss.did.fhvae.settings import FhvaeShape
from isogloss.did.standardiser import Standardiser

SEGMENT_FRAMES = 20
# Of z2 about its utterance's s-vector. The other priors are standard.
Z2_VARIANCE = 0.25
_TRAINING_SHIFT = 8
_LOG_TWO_PI = math.log(2 * math.pi)


class Description(BaseModel):
    format_version: int = 1
    kind: Literal["fhvae"] = "fhvae"
    bins: int
    shape: FhvaeShape
    log_variance: bool
    precision: Literal["auto", "fp32"]


class Gaussian(NamedTuple):
    mean: torch.Tensor
    log_variance: torch.Tensor

    def sample(self, noise: torch.Tensor) -> torch.Tensor:
        return self.mean + noise * (self.log_variance / 2).exp()

    def divergence_from(self, mean: torch.Tensor | float, variance: float) -> torch.Tensor:
        spread = (self.log_variance.exp() + (self.mean - mean) ** 2) / variance
        return (spread - self.log_variance + math.log(variance) - 1).sum(-1) / 2

    def log_density(self, values: torch.Tensor) -> torch.Tensor:
        return -((values - self.mean) ** 2 * (-self.log_variance).exp() + self.log_variance + _LOG_TWO_PI).sum(-1) / 2


class Terms(NamedTuple):
    """One value a segment."""

    reconstruction: torch.Tensor
    z1_divergence: torch.Tensor
    z2_divergence: torch.Tensor
    svector_prior: torch.Tensor
    discriminative: torch.Tensor

    @property
    def lower_bound(self) -> torch.Tensor:
        return self.reconstruction - self.z1_divergence - self.z2_divergence + self.svector_prior


class Encoder(nn.Module):
    def __init__(self, inputs: int, shape: FhvaeShape) -> None:
        super().__init__()
        self.lstm = Lstm(inputs, shape.width, shape.layers)
        self.head = nn.Linear(shape.layers * shape.width, 2 * shape.latent)

    def forward(self, frames: torch.Tensor, constant: torch.Tensor | None = None) -> Gaussian:
        """`frames` is [steps, segments, bins], standardised."""
        _, last = self.lstm.run(frames, frames[0, :, :0] if constant is None else constant)
        return Gaussian(*self.head(last).chunk(2, -1))


class Fhvae(nn.Module):
    def __init__(self, bins: int, shape: FhvaeShape) -> None:
        super().__init__()
        self.standardise = Standardiser(bins)
        self.z2, self.z1 = Encoder(bins, shape), Encoder(bins + shape.latent, shape)
        self.decoder = Lstm(2 * shape.latent, shape.width, shape.layers)
        self.emit = nn.Linear(shape.width, 2 * bins)

    def terms(
        self, segments: torch.Tensor, noise: torch.Tensor, rows: torch.Tensor, counts: torch.Tensor, table: torch.Tensor
    ) -> Terms:
        """For each segment, `noise` has two standard samples, `rows` its s-vector in `table`, and `counts` its N."""
        frames = self.standardise(segments).transpose(0, 1).contiguous()
        q2 = self.z2(frames)
        z2 = q2.sample(noise[:, 1])
        q1 = self.z1(frames, z2)
        decoded, _ = self.decoder.run(frames[..., :0], torch.cat([q1.sample(noise[:, 0]), z2], 1))
        svectors = table[rows]
        # The squared length of z2 is the same for every row, and so drops out of the softmax.
        closeness = (q2.mean @ table.T - (table**2).sum(1) / 2) / Z2_VARIANCE
        return Terms(
            Gaussian(*self.emit(decoded).chunk(2, -1)).log_density(frames).sum(0),
            q1.divergence_from(0, 1),
            q2.divergence_from(svectors, Z2_VARIANCE),
            -(svectors**2 + _LOG_TWO_PI).sum(1) / 2 / counts,
            -F.cross_entropy(closeness, rows, reduction="none"),
        )


def segment_count(frames: int) -> int:
    """N: how many segments an utterance stands for."""
    return (frames - SEGMENT_FRAMES) // _TRAINING_SHIFT + 1


def svector(z2_means: torch.Tensor, frames: int) -> torch.Tensor:
    """The posterior mean of mu2, from the z2 of segments that are spread over an utterance."""
    count = segment_count(frames)
    return z2_means.mean(0) * count / (count + Z2_VARIANCE)


def load(folder: Path) -> tuple[Description, Fhvae]:
    description = read_description(folder, Description)
    return description, with_weights(Fhvae(description.bins, description.shape), folder)
