"""The wav2vec2 family: wav2vec 2.0, XLSR-53, XLS-R, HuBERT and WavLM."""

import math

import torch
import torch.nn.functional as F

from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.families.encoder import Encoder
from isogloss.encoders.families.transformer import LayerNames, TransformerLayer
from isogloss.encoders.families.waveform_front import WaveformFront
from isogloss.encoders.families.weights import Weights
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.operators.layers import LayerNorm, Linear
from isogloss.encoders.operators.packing import Packing, Waveforms
from isogloss.encoders.operators.vetting import by_kernel

_NAMES = LayerNames("attention", "layer_norm", "feed_forward.intermediate_dense", "feed_forward.output_dense")
_REQUIRED = {"hidden_act": "gelu", "feat_extract_activation": "gelu", "adapter_attn_dim": None}


class Wav2Vec2Encoder(Encoder):
    anchor, layer_prefix = "feature_projection.projection.weight", "encoder.layers"

    def __init__(self, checkpoint: Checkpoint, top_layer: int, compute: Compute) -> None:
        config = checkpoint.config
        for key, value in _REQUIRED.items():
            if config.get(key, value) != value:
                raise checkpoint.error(f"{key} = {config[key]} is not supported")
        weights = Weights(checkpoint, self.anchor)
        eps, norm_first = config.get("layer_norm_eps", 1e-5), config.get("do_stable_layer_norm", False)
        self.compute, self._normalise = compute, checkpoint.normalises_waveform
        self._front = WaveformFront(weights, config["conv_stride"], config["feat_extract_norm"] == "group", compute)
        self._projection_norm = (
            LayerNorm(*weights.affine("feature_projection.layer_norm"), compute, eps)
            if config.get("feat_proj_layer_norm", True)
            else None
        )
        self._projection = Linear(*weights.affine("feature_projection.projection"), compute)
        self._positions = _PositionConvolution(weights, compute)
        self._input_norm = None if norm_first else LayerNorm(*weights.affine("encoder.layer_norm"), compute, eps)
        self.layers = [self.layer(weights, index, compute) for index in range(top_layer)]

    @classmethod
    def layer(cls, weights: Weights, index: int, compute: Compute) -> TransformerLayer:
        config = weights.checkpoint.config
        is_wavlm = config["model_type"] == "wavlm"
        return TransformerLayer(
            weights,
            f"{cls.layer_prefix}.{index}",
            _NAMES,
            compute,
            heads=config["num_attention_heads"],
            norm_first=config.get("do_stable_layer_norm", False),
            eps=config.get("layer_norm_eps", 1e-5),
            bias=_GatedPositionBias(weights, index, config["max_bucket_distance"], compute) if is_wavlm else None,
        )

    def frame_count(self, samples: int) -> int:
        return self._front.frame_count(samples)

    def input_frames(self, waveforms: Waveforms, packing: Packing) -> torch.Tensor:
        features, norm = self._front(waveforms, packing, self._normalise), self._projection_norm
        frames = self._projection(norm.for_product(features) if norm else features).float()
        frames += self._positions(frames, packing)
        return self._input_norm(frames) if self._input_norm else frames


class _PositionConvolution:
    """The wide convolution that encodes position, over packed clips with zeros between them."""

    def __init__(self, weights: Weights, compute: Compute) -> None:
        prefix = "encoder.pos_conv_embed"
        self._scale_and_shift: tuple[torch.Tensor, torch.Tensor] | None = None
        if f"{prefix}.batch_norm.weight" in weights:
            weight = weights[f"{prefix}.conv.weight"]
            scale, shift = weights.batch_norm(f"{prefix}.batch_norm")
            self._scale_and_shift = scale.to(compute.device), shift.to(compute.device)
        else:
            names = ("weight_g", "weight_v")
            if f"{prefix}.conv.weight_g" not in weights:
                names = ("parametrizations.weight.original0", "parametrizations.weight.original1")
            magnitude, direction = (weights[f"{prefix}.conv.{name}"] for name in names)
            weight = magnitude * direction / direction.norm(dim=(0, 1), keepdim=True)
        weight = weight.to(compute.device, compute.dtype)
        by_group = weight.unflatten(0, (-1, weight.shape[1])).permute(0, 3, 2, 1)
        self._by_group = by_group.contiguous() if compute.fused else None
        self._weight = _channels_last(weight[:, :, None])
        self._bias = weights[f"{prefix}.conv.bias"].to(compute.device, compute.dtype)

    def __call__(self, frames: torch.Tensor, packing: Packing) -> torch.Tensor:
        if self._scale_and_shift:
            frames = frames * self._scale_and_shift[0] + self._scale_and_shift[1]
        if self._by_group is None:
            return self._by_torch(frames, packing)
        return by_kernel(
            "convolve_groups",
            (self._weight.dtype, self._weight.shape, packing.is_short),
            lambda kernels: kernels.convolve_groups(frames.to(self._weight.dtype), self._by_group, self._bias, packing),
            lambda: self._by_torch(frames, packing),
        )

    def _by_torch(self, frames: torch.Tensor, packing: Packing) -> torch.Tensor:
        # Taps further away than the longest clip only ever meet zeros.
        centre = self._weight.shape[3] // 2
        gap = min(centre, packing.longest - 1)
        weight = _channels_last(self._weight[..., centre - gap : centre + gap + 1])
        rows = torch.arange(len(frames), device=frames.device) + gap * packing.clip
        spaced = weight.new_zeros(len(frames) + gap * (len(packing.lengths) + 1), frames.shape[1])
        spaced[rows + gap] = frames.to(weight.dtype)
        image = spaced[None, None].permute(0, 3, 1, 2)
        convolved = F.conv2d(image, weight, self._bias, groups=frames.shape[1] // weight.shape[1])
        return F.gelu(convolved[0, :, 0].T[rows].float())


def _channels_last(weight: torch.Tensor) -> torch.Tensor:
    return weight.contiguous(memory_format=torch.channels_last)


class _GatedPositionBias:
    """WavLM's attention bias: a table by distance, shared by all layers and scaled by each layer's own gate."""

    def __init__(self, weights: Weights, layer: int, max_distance: int, compute: Compute) -> None:
        prefix, device = f"encoder.layers.{layer}.attention", compute.device
        self._table = weights["encoder.layers.0.attention.rel_attn_embed.weight"].T.to(device)
        # The model sums its eight gate outputs in fours.
        self._gate_weight, self._gate_bias = (
            part.unflatten(0, (2, 4)).sum(1).to(device) for part in weights.affine(f"{prefix}.gru_rel_pos_linear")
        )
        self._constant = weights[f"{prefix}.gru_rel_pos_const"].to(device)
        self._max_distance = max_distance

    def __call__(self, frames: torch.Tensor) -> torch.Tensor:
        by_head = frames.unflatten(2, (len(self._table), -1)).transpose(1, 2)
        first, second = F.linear(by_head, self._gate_weight, self._gate_bias).sigmoid().split(1, dim=-1)
        return (first * (second * self._constant - 1) + 2) * self._by_distance(frames.shape[1])

    def _by_distance(self, length: int) -> torch.Tensor:
        """[heads, length, length]. Near distances have a bucket each; far ones share buckets on a log scale."""
        per_side = self._table.shape[1] // 2
        near = per_side // 2
        offsets = torch.arange(1 - length, length, device=self._table.device)
        distance = offsets.abs()
        far = near + (distance.clamp_min(near) / near).log() / math.log(self._max_distance / near) * (per_side - near)
        buckets = torch.where(distance < near, distance, far.long().clamp_max(per_side - 1)) + per_side * (offsets > 0)
        return self._table[:, buckets].unfold(1, length, 1).flip(1)
