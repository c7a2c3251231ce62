"""The transformer layers that all encoders share.

Clips are packed: their frames follow one another in one matrix, without padding. Only attention looks across
rows, and it runs clip by clip, so a clip cannot see what shares its batch.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F

from isogloss.encoders.families.weights import Weights
from isogloss.encoders.operators.attention import AttentionBias, query_scale, self_attention
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.operators.layers import LayerNorm, added, large_linear
from isogloss.encoders.operators.packing import Packing


class State(NamedTuple):
    """A layer's output, for packed clips."""

    frames: torch.Tensor
    neurons: torch.Tensor | None = None
    """The activations inside its feed-forward block. Layer 0 has none."""
    entering: torch.Tensor | None = None
    """The frames as the next layer's first product takes them, where that came cheap."""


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
        self._heads, self._norm_first, self._bias, self._compute = heads, norm_first, bias, compute
        (query, query_bias), (key, _), (value, value_bias), (output, output_bias) = (
            weights.affine(f"{prefix}.{names.attention}.{part}_proj") for part in ("q", "k", "v", "out")
        )
        scale = query_scale(len(query) // heads)
        # The key bias cancels in the softmax and the value bias passes through it. Left in, both cost precision.
        self._project = large_linear(
            torch.cat([query * scale, key, value]), F.pad(query_bias * scale, (0, 2 * len(query))), compute
        )
        self._output = large_linear(output, output_bias + output @ value_bias, compute)
        self._expand = large_linear(*weights.affine(f"{prefix}.{names.expand}"), compute, gelu=True)
        self._contract = large_linear(*weights.affine(f"{prefix}.{names.contract}"), compute)
        norms = [
            LayerNorm(*weights.affine(f"{prefix}.{name}"), compute, eps)
            for name in (names.attention_norm, "final_layer_norm")
        ]
        self._middle_norm = norms.pop(norm_first)
        self._entry_norm: LayerNorm | None = norms[0] if norm_first else None
        self._exit_norm: LayerNorm | None = None if norm_first else norms[0]

    def __call__(self, state: State, packing: Packing, following: TransformerLayer | None = None) -> State:
        """Given the following layer, its norm shares a pass with this one's last sum."""
        frames, _, entering = state
        if entering is None:
            entering = self._entry_norm.for_product(frames) if self._entry_norm else frames
        mixed = self_attention(self._project(entering), packing, self._heads, self._bias, entering, self._compute.fused)
        frames, entering = self._middle_norm.of_sum(frames, self._dropped(self._output(mixed)), self._norm_first)
        branch = self._dropped(self._contract(neurons := self._expand(entering)))
        if not (norm := self._exit_norm or (following and following._entry_norm)):
            return State(added(frames, branch), neurons)
        frames, entering = norm.of_sum(frames, branch, self._norm_first)
        return State(frames, neurons, entering)

    def _dropped(self, branch: torch.Tensor) -> torch.Tensor:
        return F.dropout(branch, self._compute.dropout) if self._compute.dropout else branch
