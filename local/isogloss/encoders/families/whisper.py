"""Whisper's encoder, run on the clip alone: the position table is cut to length, not the clip padded to 30 s."""

import numpy as np
import torch
import torch.nn.functional as F

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.families.encoder import Encoder
from isogloss.encoders.families.transformer import LayerNames, TransformerLayer
from isogloss.encoders.families.weights import Weights
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.operators.layers import Convolution, LayerNorm
from isogloss.encoders.operators.packing import Packing, Waveforms

_NAMES = LayerNames("self_attn", "self_attn_layer_norm", "fc1", "fc2")
_FFT, _HOP = 400, 160


class WhisperEncoder(Encoder):
    anchor, layer_prefix = "conv1.weight", "layers"

    def __init__(self, checkpoint: Checkpoint, top_layer: int, compute: Compute) -> None:
        config = checkpoint.config
        if config.get("activation_function", "gelu") != "gelu":
            raise checkpoint.error(f"activation_function = {config['activation_function']} is not supported")
        weights = Weights(checkpoint, self.anchor)
        self.compute = compute
        # As a product, since a GPU's FFT would make a new plan for each size of batch.
        waves = torch.fft.rfft(torch.hann_window(_FFT, dtype=torch.float64).diag())
        self._waves = torch.cat([waves.real, waves.imag], dim=1).to(compute.device, torch.float32)
        self._mel_filters = torch.from_numpy(_mel_filters(config["num_mel_bins"])).to(compute.device, torch.float32)
        self._first = Convolution(*weights.affine("conv1"), compute, gelu=True)
        self._second = Convolution(*weights.affine("conv2"), compute, gelu=True, stride=2)
        self._positions = weights["embed_positions.weight"].to(compute.device)
        self.layers = [self.layer(weights, index, compute) for index in range(top_layer)]
        if top_layer == checkpoint.depth:
            self.final_norm = LayerNorm(*weights.affine("layer_norm"), compute)

    @classmethod
    def layer(cls, weights: Weights, index: int, compute: Compute) -> TransformerLayer:
        heads = weights.checkpoint.config["encoder_attention_heads"]
        return TransformerLayer(weights, f"{cls.layer_prefix}.{index}", _NAMES, compute, heads=heads, norm_first=True)

    def frame_count(self, samples: int) -> int:
        return (samples // _HOP + 1) // 2

    def input_frames(self, waveforms: Waveforms, packing: Packing) -> torch.Tensor:
        # Each clip takes an even number of rows, with zero rows after it as padding for both convolutions.
        slots = Packing((2 * length + 2 for length in packing.lengths), self.compute.device)
        is_frame = (slots.place < (waveforms.packing.sizes // _HOP)[slots.clip])[:, None]
        mels = self._log_mel(waveforms, slots, is_frame) * is_frame
        hidden = self._first(F.pad(mels, (0, 0, 1, 1))).mul_(is_frame)
        frames = self._second(F.pad(hidden, (0, 0, 1, 1)))
        return self._positions[packing.place].add_(frames[slots.bounds[packing.clip] // 2 + packing.place])

    def _log_mel(self, waveforms: Waveforms, slots: Packing, is_frame: torch.Tensor) -> torch.Tensor:
        """[rows, bands], limited to 80 dB below each clip's peak."""
        line = F.pad(waveforms.in_slots(slots, _HOP, lead=_FFT // 2)[0].flatten(), (0, _FFT - _HOP))
        real, imaginary = (line.unfold(0, _FFT, _HOP) @ self._waves).square_().chunk(2, dim=1)
        levels = ((real + imaginary) @ self._mel_filters).clamp_min_(1e-10).log10_()
        peaks = slots.reduce(levels.amax(1, keepdim=True).where(is_frame, -torch.inf), "max")
        return (torch.maximum(levels, peaks[slots.clip] - 8) + 4) / 4


def _mel_filters(bands: int) -> np.ndarray:
    """[FFT bins, bands]: triangles of equal area on Slaney's scale, linear to 1 kHz (15 mel) and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bins = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.stack([np.interp(bins, corner, [0, 2 / (corner[2] - corner[0]), 0]) for corner in corners], axis=1)
