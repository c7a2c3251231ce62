"""Unsupervised bottleneck features (uBNF): a narrow layer of a network that predicts each frame's best Gaussian."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
import torch
import torch.nn.functional as F
from pydantic import BaseModel
from torch import nn

from isogloss.data.models import read_description, with_weights
from isogloss.did.bottleneck.settings import BottleneckShape


class Description(BaseModel):
    format_version: int = 1
    kind: Literal["bottleneck"] = "bottleneck"
    bins: int
    shape: BottleneckShape


class Bottleneck(nn.Module):
    def __init__(self, bins: int, shape: BottleneckShape) -> None:
        super().__init__()
        self._context = shape.context
        self.layers = nn.Sequential(
            nn.Conv1d(bins, shape.width, 2 * shape.context + 1),
            nn.ReLU(),
            nn.Conv1d(shape.width, shape.width, 1),
            nn.ReLU(),
            nn.Conv1d(shape.width, shape.bottleneck, 1),
        )

    @classmethod
    def load(cls, folder: Path) -> Bottleneck:
        description = read_description(folder, Description)
        return with_weights(cls(description.bins, description.shape), folder)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        """[pieces, frames, bottleneck] from [pieces, frames, bins]."""
        return self.layers(F.pad(frames.transpose(1, 2), (self._context,) * 2, "replicate")).transpose(1, 2)

    @torch.no_grad()
    def features(self, mfcc_cmvn: np.ndarray) -> np.ndarray:
        return self(torch.tensor(mfcc_cmvn, device=next(self.parameters()).device)[None])[0].cpu().numpy()


def load_transform(folder: Path, device: torch.device) -> Callable[[np.ndarray], dict[str, np.ndarray]]:
    network = Bottleneck.load(folder).to(device)
    return lambda frames: {"ubnf": network.features(frames)}
