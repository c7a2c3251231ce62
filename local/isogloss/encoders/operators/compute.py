"""The device and the precision that an encoder runs in."""

from dataclasses import dataclass
from functools import cached_property

import torch

from isogloss.neural.devices import has_native_bf16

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
        return torch.float32 if wide else torch.float16 if self.precision == "fp16" else torch.bfloat16

    @cached_property
    def fused(self) -> bool:
        """Whether the fused operators apply: the library's, and those of kernels.py that pass their vetting."""
        narrow_on_gpu = self.device.type == "cuda" and self.dtype != torch.float32
        return narrow_on_gpu and not self.trainable and has_native_bf16(self.device)

    def uses_onednn(self) -> bool:
        if self.trainable or self.device.type != "cpu" or not torch.backends.mkldnn.is_available():
            return False
        if self.dtype == torch.float32:
            # With AVX2 alone, torch's own BLAS is the faster by a fifth. On AMD it leaves AVX-512 unused.
            return torch.backends.cpu.get_cpu_capability() != "AVX2"
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
