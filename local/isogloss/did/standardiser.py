"""A network's first step: scaling its input by the statistics of its training frames."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from isogloss.did.frames import Frames

_SAMPLE_FRAMES = 100_000


class Standardiser(nn.Module):
    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def fit(self, frames: Frames, keys: Sequence[str]) -> None:
        sample = frames.sample(keys, _SAMPLE_FRAMES).astype(np.float64)
        self.mean.copy_(torch.from_numpy(sample.mean(0)))
        self.spread.copy_(torch.from_numpy(sample.std(0) + 1e-4))

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        return (frames - self.mean) / self.spread
