"""The two VoxLingua107 language identifiers, from SpeechBrain's checkpoint files. Their YAML and code are not read."""

import torch
import torch.nn.functional as F

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.families.encoder import Encoder
from isogloss.encoders.families.wav2vec2 import Wav2Vec2Encoder
from isogloss.encoders.families.weights import Weights
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.operators.layers import LayerNorm, Linear
from isogloss.encoders.operators.packing import Packing, Waveforms

_FFT, _HOP = 400, 160
_DILATIONS = (2, 3, 4)
_FLOOR_DB = 80


class Wav2Vec2Identifier(Wav2Vec2Encoder):
    """XLS-R with attentive statistics pooling."""

    def __init__(self, checkpoint: Checkpoint, top_layer: int, compute: Compute) -> None:
        super().__init__(checkpoint, top_layer, compute)
        weights = Weights(checkpoint, self.anchor)
        self._norm = LayerNorm(*weights.affine("encoder.layer_norm"), compute)
        self._pooling = _AttentivePooling(weights.beside("tdnn.conv.conv.weight"), "", compute)

    def lid_embedding(self, frames: torch.Tensor, packing: Packing) -> torch.Tensor:
        """The second norm spans a clip's time and channels together, and nothing else of its batch."""
        clips = [F.layer_norm(clip, clip.shape) for clip in self._norm(frames).split(packing.lengths)]
        return self._pooling(torch.cat(clips), packing)


class EcapaEncoder(Encoder):
    """ECAPA-TDNN. Its one layer, 0, is the frames that it pools."""

    anchor = "mfa.conv.conv.weight"

    def __init__(self, checkpoint: Checkpoint, top_layer: int, compute: Compute) -> None:
        weights, self.compute, self.layers = Weights(checkpoint, self.anchor), compute, []
        self._window = torch.hamming_window(_FFT, device=compute.device)
        self._filters = _mel_filters(weights["blocks.0.conv.conv.weight"].shape[1]).to(compute.device)
        self._first, self._joining = _Tdnn(weights, "blocks.0", compute), _Tdnn(weights, "mfa", compute)
        self._blocks = [_Block(weights, f"blocks.{n}", d, compute) for n, d in enumerate(_DILATIONS, start=1)]
        self._pooling = _AttentivePooling(weights, "asp.", compute)
        self._scale, self._shift = (part.to(compute.device) for part in weights.batch_norm("asp_bn.norm"))
        self._output = _pointwise(weights, "fc.conv", compute)

    def frame_count(self, samples: int) -> int:
        return samples // _HOP + 1

    def input_frames(self, waveforms: Waveforms, packing: Packing) -> torch.Tensor:
        clips = waveforms.samples.split(waveforms.packing.lengths)
        stages = [self._first(torch.cat([self._filter_bank(clip) for clip in clips]), packing)]
        for block in self._blocks:
            stages.append(block(stages[-1], packing))
        return self._joining(torch.cat(stages[1:], dim=1), packing)

    def lid_embedding(self, frames: torch.Tensor, packing: Packing) -> torch.Tensor:
        return self._output(self._pooling(frames, packing) * self._scale + self._shift).float()

    def _filter_bank(self, clip: torch.Tensor) -> torch.Tensor:
        spectrum = torch.stft(clip, _FFT, _HOP, window=self._window, pad_mode="constant", return_complex=True).T
        levels = 10 * (spectrum.abs().square() @ self._filters).clamp_min(1e-10).log10()
        levels = torch.maximum(levels, levels.max() - _FLOOR_DB)
        return levels - levels.mean(0)


class _Tdnn:
    """A convolution that mirrors each clip at its ends, a ReLU and a batch norm."""

    def __init__(self, weights: Weights, name: str, compute: Compute, dilation: int = 1) -> None:
        weight, bias = weights.affine(f"{name}.conv.conv")
        self._offsets = dilation * (torch.arange(weight.shape[2], device=compute.device) - weight.shape[2] // 2)
        self._product = Linear(weight.permute(0, 2, 1).flatten(1), bias, compute)
        self._scale, self._shift = (part.to(compute.device) for part in weights.batch_norm(f"{name}.norm.norm"))

    def __call__(self, frames: torch.Tensor, packing: Packing) -> torch.Tensor:
        if len(self._offsets) > 1:
            frames = frames[packing.mirrored(packing.clip, packing.place[:, None] + self._offsets)].flatten(1)
        return self._product(frames).relu() * self._scale + self._shift


class _Block:
    """A Res2Net block with squeeze and excitation."""

    def __init__(self, weights: Weights, name: str, dilation: int, compute: Compute) -> None:
        self._entry, self._exit = (_Tdnn(weights, f"{name}.tdnn{n}", compute) for n in (1, 2))
        self._squeeze, self._excite = (_pointwise(weights, f"{name}.se_block.conv{n}.conv", compute) for n in (1, 2))
        count = sum(part.endswith("conv.weight") for part in weights.names_under(f"{name}.res2net_block"))
        self._steps = [_Tdnn(weights, f"{name}.res2net_block.blocks.{n}", compute, dilation) for n in range(count)]

    def __call__(self, frames: torch.Tensor, packing: Packing) -> torch.Tensor:
        parts = list(self._entry(frames, packing).chunk(len(self._steps) + 1, dim=1))
        for index, step in enumerate(self._steps, start=1):
            parts[index] = step(parts[index] + (parts[index - 1] if index > 1 else 0), packing)
        mixed = self._exit(torch.cat(parts, dim=1), packing)
        means = packing.reduce(mixed, "sum") / packing.sizes[:, None]
        return frames + mixed * self._excite(self._squeeze(means).relu()).sigmoid()[packing.clip]


class _AttentivePooling:
    """Each channel's weighted mean and deviation. The weights see each frame and the clip's plain statistics."""

    def __init__(self, weights: Weights, prefix: str, compute: Compute) -> None:
        self._hidden = _Tdnn(weights, f"{prefix}tdnn", compute)
        self._scores = _pointwise(weights, f"{prefix}conv.conv", compute)

    def __call__(self, frames: torch.Tensor, packing: Packing) -> torch.Tensor:
        clips = frames.split(packing.lengths)
        plain = torch.stack([_statistics(clip, 1 / len(clip)) for clip in clips])
        scores = self._scores(self._hidden(torch.cat([frames, plain[packing.clip]], dim=1), packing).tanh())
        by_clip = zip(clips, scores.float().split(packing.lengths), strict=True)
        return torch.stack([_statistics(clip, clip_attention.softmax(0)) for clip, clip_attention in by_clip])


def _statistics(frames: torch.Tensor, weights: torch.Tensor | float) -> torch.Tensor:
    mean = (weights * frames).sum(0)
    return torch.cat([mean, (weights * (frames - mean).square()).sum(0).clamp_min(1e-12).sqrt()])


def _pointwise(weights: Weights, name: str, compute: Compute) -> Linear:
    weight, bias = weights.affine(name)
    return Linear(weight[:, :, 0], bias, compute)


def _mel_filters(bands: int) -> torch.Tensor:
    """[FFT bins, bands]. SpeechBrain's triangles are symmetric in hertz, and reach down to the centre below."""
    hertz = 700 * ((1 + SAMPLE_RATE / 2 / 700) ** torch.linspace(0, 1, bands + 2) - 1)
    bins = torch.linspace(0, SAMPLE_RATE / 2, _FFT // 2 + 1)[:, None]
    return (1 - (bins - hertz[1:-1]).abs() / hertz.diff()[:-1]).clamp_min(0)
