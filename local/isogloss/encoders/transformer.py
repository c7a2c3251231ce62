"""The transformer layers that all encoders share.

Clips are packed: their frames follow one another in one matrix, without padding. Only attention looks across
rows, and it runs clip by clip, so a clip cannot see what shares its batch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F

from isogloss.encoders.attention import AttentionBias, query_scale, self_attention
from isogloss.encoders.ops import Compute, LayerNorm
from isogloss.encoders.weights import Weights


class State(NamedTuple):
    """A layer's output, for packed clips."""

    frames: torch.Tensor
    neurons: torch.Tensor | None = None
    """The activations inside its feed-forward block. Layer 0 has none."""


@dataclass(frozen=True)
class LayerNames:
    """Where a checkpoint keeps the parts of a layer."""

    attention: str
    attention_norm: str
    expand: str
    contract: str


class TransformerLayer:
    def __init__(
        self,
        weights: Weights,
        prefix: str,
        names: LayerNames,
        compute: Compute,
        *,
        heads: int,
        norm_first: bool,
        eps: float = 1e-5,
        bias: AttentionBias | None = None,
    ) -> None:
        self._heads, self._norm_first, self._bias, self._dropout = heads, norm_first, bias, compute.dropout
        (query, query_bias), (key, _), (value, value_bias), (output, output_bias) = (
            weights.affine(f"{prefix}.{names.attention}.{part}_proj") for part in ("q", "k", "v", "out")
        )
        scale = query_scale(len(query) // heads)
        # The key bias cancels in the softmax and the value bias passes through it. Left in, both cost precision.
        self._project = compute.linear(
            torch.cat([query * scale, key, value]), F.pad(query_bias * scale, (0, 2 * len(query)))
        )
        self._output = compute.linear(output, output_bias + output @ value_bias)
        self._expand = compute.linear(*weights.affine(f"{prefix}.{names.expand}"), gelu=True)
        self._contract = compute.linear(*weights.affine(f"{prefix}.{names.contract}"))
        self._attention_norm = LayerNorm(*weights.affine(f"{prefix}.{names.attention_norm}"), compute, eps)
        self._final_norm = LayerNorm(*weights.affine(f"{prefix}.final_layer_norm"), compute, eps)

    def __call__(self, frames: torch.Tensor, lengths: Sequence[int]) -> State:
        if self._norm_first:
            frames = self._add(frames, self._attend(self._attention_norm(frames), lengths))
            neurons = self._expand(self._final_norm(frames))
            return State(self._add(frames, self._contract(neurons)), neurons)
        frames = self._attention_norm(self._add(frames, self._attend(frames, lengths)))
        neurons = self._expand(frames)
        return State(self._final_norm(self._add(frames, self._contract(neurons))), neurons)

    def _add(self, frames: torch.Tensor, branch: torch.Tensor) -> torch.Tensor:
        if self._dropout:
            branch = F.dropout(branch, self._dropout)
        return branch.add_(frames) if branch.dtype == frames.dtype else frames + branch

    def _attend(self, frames: torch.Tensor, lengths: Sequence[int]) -> torch.Tensor:
        return self._output(self_attention(self._project(frames), lengths, self._heads, self._bias, frames))
