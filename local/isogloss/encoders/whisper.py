"""Whisper's encoder, run on the clip alone: the position table is cut to length, not the clip padded to 30 s."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F

from isogloss.data.audio import SAMPLE_RATE
from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.encoder import Encoder
from isogloss.encoders.ops import Compute, Convolution, LayerNorm
from isogloss.encoders.transformer import LayerNames, TransformerLayer
from isogloss.encoders.weights import Weights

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
        self._window = torch.hann_window(_FFT, device=compute.device)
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

    def input_frames(self, clips: Sequence[torch.Tensor]) -> torch.Tensor:
        lengths = [self.frame_count(len(clip)) for clip in clips]
        # Each clip takes an even number of rows, with zero rows after it as padding for both convolutions.
        mels = [self._log_mel(clip) for clip in clips]
        padding = [2 * length + 2 - len(mel) for mel, length in zip(mels, lengths, strict=True)]
        line = torch.cat([F.pad(mel, (0, 0, 0, rows)) for mel, rows in zip(mels, padding, strict=True)])
        is_frame = torch.cat(
            [torch.arange(len(mel) + rows) < len(mel) for mel, rows in zip(mels, padding, strict=True)]
        )
        hidden = self._first(F.pad(line, (0, 0, 1, 1))) * is_frame.to(line.device)[:, None]
        by_clip = self._second(F.pad(hidden, (0, 0, 1, 1))).split([length + 1 for length in lengths])
        return torch.cat([frames[:-1] + self._positions[: len(frames) - 1] for frames in by_clip])

    def _log_mel(self, clip: torch.Tensor) -> torch.Tensor:
        """[frames, bands], limited to 80 dB below the clip's peak."""
        spectrum = torch.stft(clip, _FFT, _HOP, window=self._window, return_complex=True).T[:-1]
        levels = ((spectrum.real.square() + spectrum.imag.square()) @ self._mel_filters).clamp_min(1e-10).log10()
        return (torch.maximum(levels, levels.max() - 8) + 4) / 4


def _mel_filters(bands: int) -> np.ndarray:
    """[FFT bins, bands]: triangles of equal area on Slaney's scale, linear to 1 kHz (15 mel) and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bins = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.stack([np.interp(bins, corner, [0, 2 / (corner[2] - corner[0]), 0]) for corner in corners], axis=1)
