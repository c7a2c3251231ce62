"""The operators that encoders are built from, in the fastest form for the device and precision."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F

# oneDNN picks one weight layout for all row counts near this one.
TYPICAL_ROWS = 1024


@dataclass(frozen=True)
class Compute:
    device: torch.device
    precision: str
    trainable: bool = False
    """Operators then keep their weights as they are, so that gradients reach them."""
    dropout: float = 0.0

    @property
    def dtype(self) -> torch.dtype:
        """The type of activations between matrix products. The residual stream is always fp32."""
        wide = self.precision == "fp32" or (self.precision == "int8" and not has_native_bf16(self.device))
        return torch.float32 if wide else torch.bfloat16

    def linear(
        self, weight: torch.Tensor, bias: torch.Tensor, gelu: bool = False
    ) -> Callable[[torch.Tensor], torch.Tensor]:
        """For the large products, which alone may be 8-bit."""
        if self.precision == "int8":
            from isogloss.encoders.int8 import Int8Linear

            return Int8Linear(weight, bias, self, gelu)
        return Linear(weight, bias, self, gelu)

    def uses_onednn(self) -> bool:
        if self.trainable or self.device.type != "cpu" or not torch.backends.mkldnn.is_available():
            return False
        if self.dtype == torch.float32:
            # With AVX2 alone, torch's own BLAS is the faster by a fifth. On AMD it leaves AVX-512 unused.
            return torch.backends.cpu.get_cpu_capability() != "AVX2"
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())


def has_native_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def has_fast_int8(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")


class Linear:
    """rows @ weight.T + bias, then GELU if asked. On the CPU the weight is laid out for oneDNN once."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, compute: Compute, gelu: bool = False) -> None:
        self._dtype, self._gelu, self._packed = compute.dtype, gelu, compute.uses_onednn()
        self._bias = bias.to(compute.device, compute.dtype)
        self._weight = weight.to(compute.device, compute.dtype).contiguous()
        if self._packed:
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, TYPICAL_ROWS)

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        rows = rows.to(self._dtype).contiguous()
        if self._packed:
            activation, algorithm = ("gelu", "none") if self._gelu else ("none", "")
            return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, activation, [], algorithm)
        product = F.linear(rows, self._weight, self._bias)
        return F.gelu(product) if self._gelu else product


class Convolution:
    """An unpadded 1-D convolution of [time, channels], computed as one matrix product."""

    def __init__(
        self,
        weight: torch.Tensor,
        bias: torch.Tensor,
        compute: Compute,
        gelu: bool,
        stride: int = 1,
        large: bool = False,
    ) -> None:
        self._kernel, self._stride = weight.shape[2], stride
        weight = weight.permute(0, 2, 1).flatten(1)
        self._product = compute.linear(weight, bias, gelu) if large else Linear(weight, bias, compute, gelu)

    def __call__(self, frames: torch.Tensor) -> torch.Tensor:
        channels = frames.shape[1]
        return self._product(frames.flatten().unfold(0, self._kernel * channels, self._stride * channels))


class LayerNorm:
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, compute: Compute, eps: float = 1e-5) -> None:
        self._weight, self._bias, self._eps = weight.to(compute.device), bias.to(compute.device), eps

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        # Only the CPU kernel takes bf16 rows with fp32 parameters.
        rows = rows if rows.is_cpu else rows.float()
        return F.layer_norm(rows, self._weight.shape, self._weight, self._bias, self._eps)
