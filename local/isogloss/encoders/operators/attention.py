"""Self-attention over packed clips, each attending to itself alone."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import torch
import torch.nn.functional as F

from isogloss.encoders.operators.packing import Packing
from isogloss.encoders.operators.vetting import by_kernel
from isogloss.neural.devices import has_native_bf16

# Attention scores computed at once on the CPU: enough to share among threads, few enough to stay in cache.
_SCORES_AT_ONCE = 1 << 21
# Sums of unshifted exponentials within this factor of 1 are far from both ends of bf16's range.
_SAFE_SUM = 2.0**100
_WIDEST_FLASH_HEAD = 128

type AttentionBias = Callable[[torch.Tensor], torch.Tensor]
"""From a layer's input [clips, frames, width] to what it adds to its scores [clips, heads, frames, frames]."""


def query_scale(head_width: int) -> float:
    """The factor that queries must carry. Scores are in bits, since 2^x is cheaper than e^x."""
    return head_width**-0.5 / math.log(2)


def self_attention(
    projected: torch.Tensor,
    packing: Packing,
    heads: int,
    bias: AttentionBias | None,
    frames: torch.Tensor,
    fused: bool = False,
) -> torch.Tensor:
    """Mix values, given the queries, keys and values of `frames` side by side in `projected`."""
    if fused and not bias:
        return by_kernel(
            "attend",
            (projected.dtype, projected.shape[1], heads, packing.is_short),
            lambda kernels: kernels.attend(projected, packing, heads),
            lambda: self_attention(projected, packing, heads, None, frames),
        )
    if not bias and _suits_flash(projected, heads):
        return flash_attention(projected, packing, heads)
    mixed = projected.new_empty(frames.shape)
    # In bf16 on the CPU, two oneDNN products take a third of the time of torch's fused kernel.
    narrow_on_cpu = projected.is_cpu and projected.dtype == torch.bfloat16
    mix = _by_products if narrow_on_cpu and not projected.requires_grad else _by_torch
    for rows, length in equal_length_runs(packing.lengths, heads if frames.is_cpu else 0):
        parts = projected[rows].unflatten(0, (-1, length)).unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
        offsets = bias(frames[rows].float().unflatten(0, (-1, length))).to(parts.dtype) if bias else None
        mixed[rows].unflatten(0, (-1, length)).unflatten(2, (heads, -1)).transpose(1, 2).copy_(mix(parts, offsets))
    return mixed


def flash_attention(projected: torch.Tensor, packing: Packing, heads: int) -> torch.Tensor:
    """By name, since on Hopper torch's varlen_attn takes cuDNN even where that is off, and it plans each shape anew."""
    parts = projected.unflatten(1, (3, heads, -1)).unbind(1)
    spans = packing.bounds, packing.bounds, packing.longest, packing.longest
    return torch.ops.aten._flash_attention_forward(*parts, *spans, 0.0, False, False, scale=math.log(2))[0].flatten(1)


def _suits_flash(projected: torch.Tensor, heads: int) -> bool:
    size = projected.shape[1] // 3 // heads
    is_narrow_on_gpu = projected.is_cuda and projected.itemsize == 2
    return is_narrow_on_gpu and has_native_bf16(projected.device) and size % 8 == 0 and size <= _WIDEST_FLASH_HEAD


def equal_length_runs(lengths: Sequence[int], heads: int = 0) -> Iterator[tuple[slice, int]]:
    """The rows and length of each run of equally long clips. With `heads`, runs are cut to keep scores in cache."""
    start = 0
    for length, run in itertools.groupby(lengths):
        end = start + length * len(list(run))
        step = length * max(1, _SCORES_AT_ONCE // (heads * length * length)) if heads else end - start
        for first in range(start, end, step):
            yield slice(first, min(first + step, end)), length
        start = end


def _by_torch(parts: torch.Tensor, offsets: torch.Tensor | None) -> torch.Tensor:
    query, key, value = parts
    return F.scaled_dot_product_attention(query, key, value, offsets, scale=math.log(2))


def _by_products(parts: torch.Tensor, offsets: torch.Tensor | None) -> torch.Tensor:
    """Finding each row's maximum costs more than the rest of the softmax, so only clips that need it get it."""
    query, key, value = parts.contiguous()
    scores = query @ key.mT
    if offsets is not None:
        scores.add_(offsets, alpha=1 / math.log(2))
    sums = scores.exp2_().sum(-1, keepdim=True)
    mixed = (scores @ value).div_(sums)
    lowest, highest = sums.aminmax()
    if not 1 / _SAFE_SUM < lowest.item() <= highest.item() < _SAFE_SUM:
        unsafe = ~((sums > 1 / _SAFE_SUM) & (sums < _SAFE_SUM)).flatten(1).all(1)
        mixed[unsafe] = _by_torch(parts[:, unsafe], None if offsets is None else offsets[unsafe])
    return mixed
