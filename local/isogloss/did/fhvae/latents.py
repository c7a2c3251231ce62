"""z1 and z2 at the frame rate: the encoders run on a window that slides by one frame."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

from isogloss.did.fhvae import cell
from isogloss.did.fhvae.network import SEGMENT_FRAMES, Encoder, Gaussian, load, svector
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.operators.int8 import Int8Linear
from isogloss.neural.devices import has_fast_int8

_WINDOWS_AT_ONCE = {"cpu": 1024, "cuda": 8192}
_EDGES = ((SEGMENT_FRAMES - 1) // 2, SEGMENT_FRAMES // 2)


class Latents:
    """From an utterance's FBANK to its `z1`, `z2` and `svector`. Threads may share one."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        description, network = load(folder)
        self._network, self._device = network.requires_grad_(False).to(device), device
        self._columns = description.shape.latent * (1 + description.log_variance)
        int8 = description.precision == "auto" and has_fast_int8(device)
        self._z2, self._z1 = (
            _SlidingEncoder(encoder, int8) if device.type == "cpu" else functools.partial(_on_windows, encoder)
            for encoder in (network.z2, network.z1)
        )

    @torch.no_grad()
    def __call__(self, fbank: np.ndarray) -> dict[str, np.ndarray]:
        frames = self._network.standardise(torch.tensor(fbank, device=self._device))
        block, z1, z2 = _WINDOWS_AT_ONCE[self._device.type], [], []
        for start in range(0, len(frames) - SEGMENT_FRAMES + 1, block):
            block_frames = frames[start : start + block + SEGMENT_FRAMES - 1]
            z2.append(self._z2(block_frames, None))
            z1.append(self._z1(block_frames, z2[-1].mean))
        found = {"svector": svector(torch.cat([one.mean for one in z2]), len(frames)).cpu().numpy()}
        for name, blocks in {"z1": z1, "z2": z2}.items():
            rows = torch.cat([torch.cat(one, 1) for one in blocks])[:, : self._columns]
            found[name] = np.pad(rows.cpu().numpy(), (_EDGES, (0, 0)), "edge")
        return found


def _on_windows(encoder: Encoder, frames: torch.Tensor, constant: torch.Tensor | None) -> Gaussian:
    return encoder(frames.unfold(0, SEGMENT_FRAMES, 1).permute(2, 0, 1), constant)


class _SlidingEncoder:
    """Windows overlap, so each frame is projected once. Other products take only outputs, which lie within ±1."""

    def __init__(self, encoder: Encoder, int8: bool) -> None:
        def product(weight: torch.Tensor) -> Callable[[torch.Tensor], torch.Tensor]:
            if not int8:
                return functools.partial(F.linear, weight=weight)
            return Int8Linear(weight, torch.zeros(len(weight)), Compute(weight.device, "int8")).of_bounded

        self._head, self._width = encoder.head, encoder.lstm.hidden_size
        (self._inputs, recurrent, self._bias), *upper = map(encoder.lstm.layer, range(encoder.lstm.num_layers))
        self._recurrent = product(recurrent)
        self._upper = [(product(torch.cat(weights, 1)), bias[None].numpy()) for *weights, bias in upper]

    def __call__(self, frames: torch.Tensor, constant: torch.Tensor | None) -> Gaussian:
        windows, layers = len(frames) - SEGMENT_FRAMES + 1, 1 + len(self._upper)
        of_frames, of_constant = self._inputs.tensor_split([frames.shape[1]], dim=1)
        projected = F.linear(frames, of_frames, self._bias).numpy()
        steady = None if constant is None else F.linear(constant, of_constant)
        outputs = torch.zeros(layers, windows, self._width)
        output_rows, states = outputs.numpy(), np.zeros((2, *outputs.shape), np.float32)
        for now in range(SEGMENT_FRAMES):
            before, after = states[now % 2], states[1 - now % 2]
            gates = self._recurrent(outputs[0]) if now else torch.zeros(windows, 4 * self._width)
            gates = gates if steady is None else gates.add_(steady)
            cell.step(gates.numpy(), projected[now : now + windows], before[0], after[0], output_rows[0])
            for layer, (product, bias) in enumerate(self._upper, start=1):
                gates = product(torch.cat(list(outputs[layer - 1 : layer + 1]), 1))
                cell.step(gates.numpy(), bias, before[layer], after[layer], output_rows[layer])
        return Gaussian(*self._head(torch.cat(list(outputs), 1)).chunk(2, -1))
