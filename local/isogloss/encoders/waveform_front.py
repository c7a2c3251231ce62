"""The convolutions that turn a waveform into frames in the wav2vec2 family.

Clips are laid end to end, each starting on a frame boundary, and the whole line is convolved in blocks that fit
the cache. Frames that straddle two clips are discarded.
"""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F

from isogloss.encoders.ops import Compute, Convolution, LayerNorm, Linear
from isogloss.encoders.weights import Weights

_CPU_BLOCK_FRAMES = 64
_EPS = 1e-5
_PREFIX = "feature_extractor.conv_layers"


class WaveformFront:
    def __init__(self, weights: Weights, strides: Sequence[int], group_norm: bool, compute: Compute) -> None:
        self._first = (_GroupNormLayer if group_norm else _LayerNormLayer)(weights, strides[0], compute)
        self._layers: list[tuple[Convolution, LayerNorm | None]] = []
        self._hop, self._window = math.prod(strides), self._first.kernel
        for index, stride in enumerate(strides[1:], start=1):
            weight, bias = weights.affine(f"{_PREFIX}.{index}.conv")
            self._window += (weight.shape[2] - 1) * math.prod(strides[:index])
            norm = None if group_norm else LayerNorm(*weights.affine(f"{_PREFIX}.{index}.layer_norm"), compute)
            self._layers.append((Convolution(weight, bias, compute, gelu=group_norm, stride=stride, large=True), norm))

    def frame_count(self, samples: int) -> int:
        return (samples - self._window) // self._hop + 1

    def __call__(self, clips: Sequence[torch.Tensor]) -> torch.Tensor:
        """Packed frames [sum of frame counts, channels]."""
        lengths = [self.frame_count(len(clip)) for clip in clips]
        spare = math.ceil(self._window / self._hop) - 1
        slots = [length + spare for length in lengths]
        clip_of_slot = torch.arange(len(clips)).repeat_interleave(torch.tensor(slots)).to(clips[0].device)
        line = torch.cat([F.pad(clip, (0, n * self._hop - len(clip))) for clip, n in zip(clips, slots, strict=True)])
        patches = F.pad(line, (0, self._first.kernel - self._first.stride)).unfold(
            0, self._first.kernel, self._first.stride
        )
        patches = patches.unflatten(0, (len(clip_of_slot), -1))
        statistics = self._first.clip_statistics(clips)
        block = _CPU_BLOCK_FRAMES if line.is_cpu else len(patches)
        blocks = []
        for start in range(0, len(patches) - spare, block):
            span = slice(start, start + block + spare)
            frames = self._first(patches[span], statistics[clip_of_slot[span]])
            for convolution, norm in self._layers:
                frames = F.gelu(norm(convolution(frames))) if norm else convolution(frames)
            blocks.append(frames)
        rows = torch.cat([torch.arange(slot) < length for slot, length in zip(slots, lengths, strict=True)]).nonzero()
        return torch.cat(blocks)[rows[:, 0].to(line.device)]


class _FirstLayer:
    """The first convolution with its norm and GELU.

    Its output is as large as all later layers' together. It is also linear in a patch of ten samples, so the
    norm's statistics are computed from the patches at a fraction of the cost.
    """

    def __init__(self, weights: Weights, stride: int, compute: Compute) -> None:
        weight, self._bias = weights.affine(f"{_PREFIX}.0.conv")
        self._weight = weight[:, 0]
        self._gain, self._shift = weights.affine(f"{_PREFIX}.0.layer_norm")
        self._compute = compute
        self.kernel, self.stride = weight.shape[2], stride

    def clip_statistics(self, clips: Sequence[torch.Tensor]) -> torch.Tensor:
        """What the norm needs to know of each whole clip."""
        return clips[0].new_empty(len(clips), 0)


class _LayerNormLayer(_FirstLayer):
    """Normalises each frame over channels, by scaling its patch before the product."""

    def __init__(self, weights: Weights, stride: int, compute: Compute) -> None:
        super().__init__(weights, stride, compute)
        centred = torch.cat([self._weight, self._bias[:, None]], dim=1)
        centred = centred - centred.mean(0)
        self._variance_root = (torch.linalg.qr(centred).R.T / len(centred) ** 0.5).to(compute.device)
        weight = centred * self._gain[:, None]
        if compute.dtype == torch.bfloat16:
            # Samples and filters need more than 8 bits: each goes in as a rounded part and its remainder.
            rounded = weight.bfloat16().float()
            weight = torch.cat([rounded, rounded, weight - rounded], dim=1)
        self._product = Linear(weight, self._shift, compute, gelu=True)

    def __call__(self, patches: torch.Tensor, _statistics: torch.Tensor) -> torch.Tensor:
        rows = F.pad(patches.flatten(0, 1), (0, 1), value=1)
        rows = rows * (rows @ self._variance_root).square_().sum(1, keepdim=True).add_(_EPS).rsqrt_()
        if self._compute.dtype == torch.bfloat16:
            rounded = rows.bfloat16()
            rows = torch.cat([rounded, (rows - rounded).bfloat16(), rounded], dim=1)
        return self._product(rows)


class _GroupNormLayer(_FirstLayer):
    """Normalises each channel over its own clip, and so must never see padding or a neighbour."""

    def __init__(self, weights: Weights, stride: int, compute: Compute) -> None:
        super().__init__(weights, stride, compute)
        self._product = Linear(self._weight, torch.zeros_like(self._bias), Compute(compute.device, "fp32"))

    def clip_statistics(self, clips: Sequence[torch.Tensor]) -> torch.Tensor:
        """[clips, 2, channels]: the scale and offset that normalise the product."""
        weight, gain, shift = (part.to(clips[0].device).double() for part in (self._weight, self._gain, self._shift))
        by_clip = []
        for clip in clips:
            patches = clip.double().unfold(0, self.kernel, self.stride)
            variance = ((weight @ torch.cov(patches.T, correction=0)) * weight).sum(1)
            scale = gain / (variance + _EPS).sqrt()
            by_clip.append(torch.stack([scale, shift - scale * (weight @ patches.mean(0))]))
        return torch.stack(by_clip).float()

    def __call__(self, patches: torch.Tensor, statistics: torch.Tensor) -> torch.Tensor:
        frames = self._product(patches.flatten(0, 1)).unflatten(0, (len(patches), -1))
        frames = frames.mul_(statistics[:, :1]).add_(statistics[:, 1:]).flatten(0, 1)
        return F.gelu(frames.to(self._compute.dtype))
