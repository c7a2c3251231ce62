"""Fused GPU operators for packed clips, in Triton. Each reads its input once, and computes in fp32."""

import functools
import threading
from collections.abc import Callable

import torch
import triton
import triton.language as tl

from isogloss.encoders.operators.packing import Packing

_VALUES_A_PROGRAM = 4096
_NARROWEST_PRODUCT = 16
_LAUNCHING = threading.Lock()


def _one_at_a_time[**P, R](launch: Callable[P, R]) -> Callable[P, R]:
    """A first launch compiles its kernel, which two threads must not do at once."""

    @functools.wraps(launch)
    def locked(*arguments: P.args, **options: P.kwargs) -> R:
        with _LAUNCHING:
            return launch(*arguments, **options)

    return locked


@_one_at_a_time
def normalise(
    rows: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor,
    eps: float,
    dtype: torch.dtype,
    gelu: bool = False,
    branch: torch.Tensor | None = None,
    keep_sum: bool = False,
) -> tuple[torch.Tensor, torch.Tensor]:
    """The new residual stream and the layer norm, in `dtype`, of `rows + branch`.

    The stream is the sum with `keep_sum`, and otherwise the norm. Without a branch it is `rows`.
    """
    rows = rows.contiguous()
    (count, width), block = rows.shape, triton.next_power_of_2(rows.shape[1])
    stream, narrow = rows if branch is None else torch.empty_like(rows), torch.empty_like(rows, dtype=dtype)
    at_once = max(1, _VALUES_A_PROGRAM // 2 // block)
    _normalise[(triton.cdiv(count, at_once),)](
        rows, branch, weight, bias, stream, narrow, count, eps, width, block, at_once, keep_sum, gelu
    )
    return stream, narrow


@_one_at_a_time
def attend(projected: torch.Tensor, packing: Packing, heads: int) -> torch.Tensor:
    """Self-attention within each clip, for scores in bits. Blocks are small where clips are short."""
    mixed = projected.new_empty(len(projected), projected.shape[1] // 3)
    size = mixed.shape[1] // heads
    queries, keys = (32, 32) if packing.is_short else (128, 64)
    grid = triton.cdiv(packing.longest, queries), heads, len(packing.lengths)
    _attend[grid](projected, mixed, packing.bounds, heads, size, _padded(size), queries, keys, num_warps=queries // 32)
    return mixed


@_one_at_a_time
def pool(rows: torch.Tensor, packing: Packing, with_max: bool, with_std: bool) -> torch.Tensor:
    """[3, clips, width]: each clip's mean, and where asked for its maximum and deviation."""
    clips, width, columns = len(packing.lengths), rows.shape[1], 256
    pooled = rows.new_empty(3, clips, width, dtype=torch.float32)
    _pool[clips, triton.cdiv(width, columns)](
        rows.contiguous(), packing.bounds, *pooled, width, _VALUES_A_PROGRAM // columns, columns, with_max, with_std
    )
    return pooled


@_one_at_a_time
def convolve_groups(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, packing: Packing) -> torch.Tensor:
    """The GELU of a centred convolution within each clip. `weight` is [groups, taps, inputs, outputs]."""
    (groups, taps, size, _), at_once = weight.shape, 128
    reach = min(taps // 2, packing.longest - 1)
    out = torch.empty_like(rows, dtype=torch.float32)
    _convolve_groups[triton.cdiv(len(rows), at_once), groups](
        *(rows, weight, bias, out, packing.clip, packing.bounds, len(rows)),
        *(taps // 2 - reach, min(taps // 2 + reach + 1, taps), taps, groups, size, _padded(size), at_once),
        # With wide groups, three stages would pass the 99 KB of shared memory that most cards have.
        num_stages=3 if size <= 64 else 2,
    )
    return out


def _padded(size: int) -> int:
    return max(_NARROWEST_PRODUCT, triton.next_power_of_2(size))


@triton.jit
def _gelu(values: tl.tensor) -> tl.tensor:
    return 0.5 * values * (1 + tl.erf(values * 0.7071067811865476))


@triton.jit(do_not_specialize=["count"])
def _normalise(
    rows: tl.tensor,
    branch: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    stream: tl.tensor,
    narrow: tl.tensor,
    count: tl.tensor,
    eps: tl.tensor,
    width: tl.constexpr,
    block: tl.constexpr,
    at_once: tl.constexpr,
    keep_sum: tl.constexpr,
    gelu: tl.constexpr,
) -> None:
    row, column = tl.program_id(0) * at_once + tl.arange(0, at_once)[:, None], tl.arange(0, block)[None, :]
    at, real = row * width + column, (row < count) & (column < width)
    values = tl.load(rows + at, real, 0).to(tl.float32)
    if branch is not None:
        values += tl.load(branch + at, real, 0).to(tl.float32)
    centred = tl.where(column < width, values - tl.sum(values, 1)[:, None] / width, 0)
    normal = centred * tl.rsqrt(tl.sum(centred * centred, 1)[:, None] / width + eps)
    normal = normal * tl.load(weight + column, column < width) + tl.load(bias + column, column < width)
    if branch is not None:
        tl.store(stream + at, values if keep_sum else normal, real)
    tl.store(narrow + at, _gelu(normal) if gelu else normal, real)


@triton.jit
def _attend(
    projected: tl.tensor,
    mixed: tl.tensor,
    bounds: tl.tensor,
    heads: tl.constexpr,
    size: tl.constexpr,
    block: tl.constexpr,
    queries: tl.constexpr,
    keys: tl.constexpr,
) -> None:
    first, end = tl.load(bounds + tl.program_id(2)), tl.load(bounds + tl.program_id(2) + 1)
    if first + tl.program_id(0) * queries >= end:
        return
    width: tl.constexpr = heads * size
    row = first + tl.program_id(0) * queries + tl.arange(0, queries)[:, None]
    column, in_head = tl.program_id(1) * size + tl.arange(0, block)[None, :], tl.arange(0, block)[None, :] < size
    query = tl.load(projected + row * (3 * width) + column, (row < end) & in_head, 0)
    highest, weights = tl.full([queries], float("-inf"), tl.float32), tl.zeros([queries], tl.float32)
    total = tl.zeros([queries, block], tl.float32)
    for start in range(first, end, keys):
        other = start + tl.arange(0, keys)
        at, real = projected + other[:, None] * (3 * width) + column, (other[:, None] < end) & in_head
        scores = tl.where(other[None, :] < end, tl.dot(query, tl.trans(tl.load(at + width, real, 0))), float("-inf"))
        higher = tl.maximum(highest, tl.max(scores, 1))
        shrink, shares = tl.exp2(highest - higher), tl.exp2(scores - higher[:, None])
        total = tl.dot(shares.to(query.dtype), tl.load(at + 2 * width, real, 0), total * shrink[:, None])
        highest, weights = higher, weights * shrink + tl.sum(shares, 1)
    tl.store(mixed + row * width + column, total / weights[:, None], (row < end) & in_head)


@triton.jit
def _pool(
    rows: tl.tensor,
    bounds: tl.tensor,
    means: tl.tensor,
    maxima: tl.tensor,
    deviations: tl.tensor,
    width: tl.constexpr,
    at_once: tl.constexpr,
    columns: tl.constexpr,
    with_max: tl.constexpr,
    with_std: tl.constexpr,
) -> None:
    clip, column = tl.program_id(0), tl.program_id(1) * columns + tl.arange(0, columns)
    first, end = tl.load(bounds + clip), tl.load(bounds + clip + 1)
    # Sums are taken about the first frame, so that a large mean does not swallow the deviation.
    origin = tl.load(rows + first * width + column, column < width, 0).to(tl.float32)
    sums = tl.zeros([at_once, columns], tl.float32)
    squares, highest = sums, sums + float("-inf")
    for start in range(first, end, at_once):
        row = start + tl.arange(0, at_once)[:, None]
        real = (row < end) & (column[None, :] < width)
        values = tl.where(real, tl.load(rows + row * width + column[None, :], real).to(tl.float32), origin[None, :])
        moved = values - origin[None, :]
        sums, squares, highest = sums + moved, squares + moved * moved, tl.maximum(highest, values)
    at, mean = clip * width + column, tl.sum(sums, 0) / (end - first)
    tl.store(means + at, origin + mean, column < width)
    if with_max:
        tl.store(maxima + at, tl.max(highest, 0), column < width)
    if with_std:
        variance = tl.sum(squares, 0) / (end - first) - mean * mean
        tl.store(deviations + at, tl.sqrt(tl.maximum(variance, 0)), column < width)


@triton.jit(do_not_specialize=["count", "first_tap", "end_tap"])
def _convolve_groups(
    rows: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    clips: tl.tensor,
    bounds: tl.tensor,
    count: tl.tensor,
    first_tap: tl.tensor,
    end_tap: tl.tensor,
    taps: tl.constexpr,
    groups: tl.constexpr,
    size: tl.constexpr,
    block: tl.constexpr,
    at_once: tl.constexpr,
) -> None:
    row, group = tl.program_id(0) * at_once + tl.arange(0, at_once)[:, None], tl.program_id(1)
    clip = tl.load(clips + row, row < count, 0)
    first, end, channel = tl.load(bounds + clip), tl.load(bounds + clip + 1), tl.arange(0, block)
    column, in_group = group * size + channel[None, :], channel[None, :] < size
    filters = weight + (group * taps * size + channel[:, None]) * size + channel[None, :]
    total = tl.zeros([at_once, block], tl.float32)
    for tap in range(first_tap, end_tap):
        other = row + tap - taps // 2
        heard = tl.load(rows + other * (groups * size) + column, (other >= first) & (other < end) & in_group, 0)
        total = tl.dot(heard, tl.load(filters + tap * size * size, (channel[:, None] < size) & in_group, 0), total)
    total += tl.load(bias + column, in_group).to(tl.float32)
    tl.store(out + row * (groups * size) + column, _gelu(total), (row < count) & in_group)
