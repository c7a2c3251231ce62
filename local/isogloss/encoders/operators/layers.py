"""The operators that encoders are built from, in the fastest form for the device and precision."""

from collections.abc import Callable

import torch
import torch.nn.functional as F

from isogloss.encoders.operators.compute import TYPICAL_ROWS, Compute
from isogloss.encoders.operators.vetting import by_kernel


def large_linear(
    weight: torch.Tensor, bias: torch.Tensor, compute: Compute, gelu: bool = False
) -> Callable[[torch.Tensor], torch.Tensor]:
    """The large products alone may be 8-bit."""
    if compute.precision == "int8":
        from isogloss.encoders.operators.int8 import Int8Linear

        return Int8Linear(weight, bias, compute, gelu)
    return Linear(weight, bias, compute, gelu)


class Linear:
    """rows @ weight.T + bias, then GELU if asked. On the CPU the weight is laid out for oneDNN once."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, compute: Compute, gelu: bool = False) -> None:
        self._dtype, self._gelu, self._packed = compute.dtype, gelu, compute.uses_onednn()
        self._fused = compute.fused
        self._bias = bias.to(compute.device, compute.dtype)
        self._weight = weight.to(compute.device, compute.dtype).contiguous()
        if self._packed:
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, TYPICAL_ROWS)

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        rows = rows.to(self._dtype).contiguous()
        if self._packed:
            activation, algorithm = ("gelu", "none") if self._gelu else ("none", "")
            return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, activation, [], algorithm)
        if self._fused and self._gelu:
            return torch._addmm_activation(self._bias, rows, self._weight.T, use_gelu=True)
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
        self._overlap = None
        if compute.fused and not gelu and stride < self._kernel <= 2 * stride:
            # Either part of the patches is a matrix as it lies, where the whole would have to be copied.
            weight, overlap = weight.tensor_split([weight.shape[1] * stride // self._kernel], dim=1)
            self._overlap = overlap.to(compute.device, compute.dtype).contiguous()
        self._product = (large_linear if large else Linear)(weight, bias, compute, gelu)

    def __call__(self, frames: torch.Tensor) -> torch.Tensor:
        step = self._stride * frames.shape[1]
        patches = frames.flatten().unfold(0, self._kernel * frames.shape[1], step)
        if self._overlap is None:
            return self._product(patches)
        return self._product(patches[:, :step]).addmm_(patches[:, step:], self._overlap.T)


class LayerNorm:
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, compute: Compute, eps: float = 1e-5) -> None:
        self._parameters, self._compute = (weight.to(compute.device), bias.to(compute.device), eps), compute

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        # Only the CPU kernel takes bf16 rows with fp32 parameters.
        return F.layer_norm(rows if rows.is_cpu else rows.float(), rows.shape[1:], *self._parameters)

    def for_product(self, rows: torch.Tensor, gelu: bool = False) -> torch.Tensor:
        """The result may be as narrow as a product takes it."""

        def plain() -> torch.Tensor:
            return F.gelu(self(rows)) if gelu else self(rows)

        if not self._compute.fused:
            return plain()
        dtype = self._compute.dtype
        return by_kernel(
            "normalise",
            (dtype, rows.dtype, rows.shape[1], gelu),
            lambda kernels: kernels.normalise(rows, *self._parameters, dtype, gelu)[1],
            lambda: plain().to(dtype),
        )

    def of_sum(self, frames: torch.Tensor, branch: torch.Tensor, keep_sum: bool) -> tuple[torch.Tensor, torch.Tensor]:
        """The new residual stream, which is the sum or its norm, and the norm for a product."""

        def plain() -> tuple[torch.Tensor, torch.Tensor]:
            normal = self(total := added(frames, branch))
            return total if keep_sum else normal, normal

        if not self._compute.fused:
            return plain()
        dtype = self._compute.dtype
        return by_kernel(
            "normalise",
            ("of a sum", dtype, frames.shape[1], keep_sum),
            lambda kernels: kernels.normalise(frames, *self._parameters, dtype, branch=branch, keep_sum=keep_sum),
            plain,
        )


def added(frames: torch.Tensor, branch: torch.Tensor) -> torch.Tensor:
    """It may overwrite `branch`."""
    return branch.add_(frames) if branch.dtype == frames.dtype else frames + branch
