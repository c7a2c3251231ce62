"""From an encoder's frames to scores for CTC's tokens."""

import torch
import torch.nn.functional as F
from torch import nn

from isogloss.encoders.operators.packing import Packing

_CONTEXT_FRAMES = 5


class Head(nn.Module):
    """A layer norm, a convolution unless `hidden` is 0, and a linear layer."""

    def __init__(self, width: int, hidden: int, tokens: int, normalise: bool = True, dropout: float = 0.0) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width) if normalise else nn.Identity()
        self.context = nn.Linear(width * _CONTEXT_FRAMES, hidden) if hidden else None
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden or width, tokens)

    def forward(self, frames: torch.Tensor, packing: Packing) -> torch.Tensor:
        """Of packed clips, none of which sees another."""
        frames = self.dropout(self.norm(frames))
        if self.context:
            # One product gives each frame's part in all its neighbours' sums, which saves copying the frames.
            parts = F.linear(frames, self.context.weight.view(-1, frames.shape[1])).unflatten(1, (-1, _CONTEXT_FRAMES))
            place, length = packing.place, packing.sizes[packing.clip]
            total = self.context.bias
            for offset, part in enumerate(parts.unbind(2), start=-(_CONTEXT_FRAMES // 2)):
                total = total + part.roll(-offset, 0) * ((place + offset >= 0) & (place + offset < length))[:, None]
            frames = self.dropout(F.gelu(total))
        return self.output(frames)
