"""The paper's end-to-end network: four convolutions, the mean over time, and dense layers."""

import itertools

import numpy as np
import torch
from torch import nn

from isogloss.did.settings import NetworkShape
from isogloss.did.standardiser import Standardiser

_KERNELS_AND_STRIDES = ((5, 1), (7, 2), (1, 1), (1, 1))
# Longer speech is pooled block by block, which bounds the memory.
_BLOCK_FRAMES = 30_000


class Network(nn.Module):
    def __init__(self, width: int, shape: NetworkShape, classes: int) -> None:
        super().__init__()
        self.standardise = Standardiser(width)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(*sizes, kernel, stride, kernel // 2)
            for sizes, (kernel, stride) in zip(
                itertools.pairwise([width, *shape.filters]), _KERNELS_AND_STRIDES, strict=True
            )
        )
        hidden = itertools.pairwise([shape.filters[-1], *shape.dense])
        layers = (layer for sizes in hidden for layer in (nn.Linear(*sizes), nn.ReLU()))
        self.dense = nn.Sequential(*layers, nn.Linear(shape.dense[-1], classes))
        for parameter in self.parameters():
            nn.init.xavier_uniform_(parameter) if parameter.ndim > 1 else nn.init.zeros_(parameter)

    def forward(self, frames: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """Logits from [utterances, frames, width]. Padding has no effect on them."""
        return self.dense(self._pooled(frames, lengths))

    @torch.no_grad()
    def scores(self, frames: np.ndarray) -> np.ndarray:
        """One utterance's log posteriors."""
        blocks = torch.tensor(frames, device=self.standardise.mean.device).split(_BLOCK_FRAMES)
        sums = [len(block) * self._pooled(block[None], block.new_tensor([len(block)]))[0] for block in blocks]
        return self.dense(torch.stack(sums).sum(0) / len(frames)).log_softmax(0).cpu().numpy()

    def _pooled(self, frames: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        hidden = self.standardise(frames).transpose(1, 2)
        for convolution, (kernel, stride) in zip(self.convolutions, _KERNELS_AND_STRIDES, strict=True):
            hidden = convolution(hidden * _within(lengths, hidden)[:, None] if kernel > 1 else hidden).relu_()
            lengths = (lengths + stride - 1) // stride
        return (hidden @ _within(lengths, hidden)[..., None])[..., 0] / lengths[:, None]


def _within(lengths: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
    return (torch.arange(hidden.shape[2], device=hidden.device) < lengths[:, None]).to(hidden.dtype)
