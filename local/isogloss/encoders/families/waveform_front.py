"""The convolutions that turn a waveform into frames in the wav2vec2 family.

Clips are laid end to end, each starting on a frame boundary, and the whole line is convolved in blocks that fit
the cache. Frames that straddle two clips are discarded.
"""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F

from isogloss.encoders.families.weights import Weights
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.operators.layers import Convolution, LayerNorm, Linear
from isogloss.encoders.operators.packing import Packing, Waveforms

_BLOCK_FRAMES = {"cpu": 64, "cuda": 8192}
_EPS, _WAVEFORM_EPS = 1e-5, 1e-7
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

    def __call__(self, waveforms: Waveforms, packing: Packing, normalise: bool) -> torch.Tensor:
        """[packing.rows, channels]. With `normalise`, each clip first gets a mean of 0 and a variance of 1."""
        first, device, samples = self._first, waveforms.samples.device, waveforms.packing.sizes
        slots = Packing((-(-length // self._hop) for length in waveforms.packing.lengths), device)
        line, places = waveforms.in_slots(slots, self._hop)
        remaining = samples[slots.clip, None] - places
        if normalise:
            line = _standardised(line, remaining > 0, slots, samples)
        patches = F.pad(line.flatten(), (0, first.kernel - first.stride)).unfold(0, first.kernel, first.stride)
        patches = patches.unflatten(0, (slots.rows, -1))
        statistics = first.clip_statistics(patches, remaining[:, :: first.stride] >= first.kernel, slots)
        block, spare, blocks = _BLOCK_FRAMES[device.type], math.ceil(self._window / self._hop) - 1, []
        for start in range(0, len(patches) - spare, block):
            span = slice(start, start + block + spare)
            frames = first(patches[span], statistics[slots.clip[span]])
            for convolution, norm in self._layers:
                frames = norm.for_product(convolution(frames), gelu=True) if norm else convolution(frames)
            blocks.append(frames)
        return torch.cat(blocks)[packing.rows_within(slots)]


def _standardised(line: torch.Tensor, real: torch.Tensor, slots: Packing, samples: torch.Tensor) -> torch.Tensor:
    def mean(values: torch.Tensor) -> torch.Tensor:
        return (slots.reduce((values * real).sum(1, keepdim=True), "sum") / samples[:, None])[slots.clip]

    centred = line - mean(line)
    return centred * (mean(centred.square()) + _WAVEFORM_EPS).rsqrt()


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

    def clip_statistics(self, patches: torch.Tensor, real: torch.Tensor, slots: Packing) -> torch.Tensor:
        """What the norm needs to know of each whole clip. `real` marks the patches that lie within theirs."""
        return patches.new_empty(len(slots.lengths), 0)


class _LayerNormLayer(_FirstLayer):
    """Normalises each frame over channels, by scaling its patch before the product."""

    def __init__(self, weights: Weights, stride: int, compute: Compute) -> None:
        super().__init__(weights, stride, compute)
        centred = torch.cat([self._weight, self._bias[:, None]], dim=1)
        centred = centred - centred.mean(0)
        self._variance_root = (torch.linalg.qr(centred).R.T / len(centred) ** 0.5).to(compute.device)
        weight = centred * self._gain[:, None]
        if compute.dtype != torch.float32:
            # Samples and filters need more bits than these: each goes in as a rounded part and its remainder.
            rounded = weight.to(compute.dtype).float()
            weight = _aligned([rounded, rounded, weight - rounded])
        self._product = Linear(weight, self._shift, compute, gelu=True)

    def __call__(self, patches: torch.Tensor, _statistics: torch.Tensor) -> torch.Tensor:
        rows, dtype = F.pad(patches, (0, 1), value=1).flatten(0, 1), self._compute.dtype
        rows = rows * (rows @ self._variance_root).square_().sum(1, keepdim=True).add_(_EPS).rsqrt_()
        if dtype != torch.float32:
            rounded = rows.to(dtype)
            rows = _aligned([rounded, (rows - rounded).to(dtype), rounded])
        return self._product(rows)


def _aligned(parts: list[torch.Tensor]) -> torch.Tensor:
    """Side by side, with zeros up to the multiple of eight columns that a GPU's fast products need."""
    missing = -sum(part.shape[1] for part in parts) % 8
    return torch.cat([*parts, parts[0].new_zeros(len(parts[0]), missing)], dim=1)


class _GroupNormLayer(_FirstLayer):
    """Normalises each channel over its own clip, and so must never see padding or a neighbour."""

    def __init__(self, weights: Weights, stride: int, compute: Compute) -> None:
        super().__init__(weights, stride, compute)
        self._product = Linear(self._weight, torch.zeros_like(self._bias), Compute(compute.device, "fp32"))
        self._exact = [part.to(compute.device, torch.float64) for part in (self._weight, self._gain, self._shift)]

    def clip_statistics(self, patches: torch.Tensor, real: torch.Tensor, slots: Packing) -> torch.Tensor:
        """[clips, 2, channels]: the scale and offset that normalise the product."""
        weight, gain, shift = self._exact
        rows = (F.pad(patches, (0, 1), value=1) * real[..., None]).double()
        sums = slots.reduce(rows.mT @ rows, "sum")
        moments = sums / sums[:, -1:, -1:]
        means = moments[:, -1:, :-1]
        variance = ((weight @ (moments[:, :-1, :-1] - means.mT @ means)) * weight).sum(2)
        scale = gain / (variance + _EPS).sqrt()
        return torch.stack([scale, shift - scale * (means[:, 0] @ weight.T)], dim=1).float()

    def __call__(self, patches: torch.Tensor, statistics: torch.Tensor) -> torch.Tensor:
        frames = self._product(patches.flatten(0, 1)).unflatten(0, (len(patches), -1))
        normal = torch.empty_like(frames, dtype=self._compute.dtype)
        return F.gelu(torch.addcmul(statistics[:, 1:], frames, statistics[:, :1], out=normal).flatten(0, 1))
