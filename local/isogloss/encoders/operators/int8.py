"""Linear layers with 8-bit products, on the CPU."""

import numpy as np
import torch
import torch.nn.functional as F
from numba import njit

from isogloss.encoders.operators.compute import TYPICAL_ROWS, Compute

_ZERO = 128


class Int8Linear:
    """Each row has its own scale, so rows do not affect one another."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, compute: Compute, gelu: bool = False) -> None:
        self._dtype, self._gelu, self._bias = compute.dtype, gelu, bias.to(compute.dtype)
        # Without VNNI, pairs of products are summed in 16 bits and would saturate at the full range.
        limit = 127 if torch.cpu._is_vnni_supported() else 63
        self._scale = weight.abs().amax(1).clamp_min(1e-12) / limit
        self._zero = torch.zeros(len(weight), dtype=torch.long)
        quantised = (weight / self._scale[:, None]).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(quantised, [TYPICAL_ROWS, weight.shape[1]])

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        levels, steps = map(torch.from_numpy, _quantised(rows.float().contiguous().numpy(), np.float32(0)))
        product = self._product(levels, 1.0, self._dtype)
        torch.addcmul(self._bias, product, steps.to(self._dtype)[:, None], out=product)
        return F.gelu(product) if self._gelu else product

    def of_bounded(self, rows: torch.Tensor) -> torch.Tensor:
        """The product alone, in fp32, of rows that lie within ±1 and so need no scale of their own."""
        return self._product(torch.from_numpy(_quantised(rows.numpy(), np.float32(1))[0]), 1 / 127, torch.float32)

    def _product(self, levels: torch.Tensor, step: float, dtype: torch.dtype) -> torch.Tensor:
        return torch.ops.onednn.qlinear_pointwise(
            levels, step, _ZERO, self._weight, self._scale, self._zero, None, 1.0, 0, dtype, "none", [], ""
        )


@njit(cache=True, nogil=True, fastmath=True)
def _quantised(rows: np.ndarray, bound: np.float32) -> tuple[np.ndarray, np.ndarray]:
    """Levels about _ZERO, and each row's step. With a bound of 0, each row's largest magnitude is its bound."""
    levels, steps = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
    largest = np.full(1, bound, np.float32)
    for number in range(len(rows)):
        row, out = rows[number], levels[number]
        if not bound:
            # Magnitudes sort as their bits do, and a maximum of integers is vectorised.
            bits, highest = row.view(np.int32), np.int32(0)
            for n in range(len(bits)):
                highest = max(highest, np.int32(bits[n] & 0x7FFFFFFF))
            largest.view(np.int32)[0] = highest
        steps[number] = max(largest[0], np.float32(1e-12)) / np.float32(127)
        scale = np.float32(1) / steps[number]
        for n in range(len(row)):
            out[n] = np.uint8(np.int32(row[n] * scale + np.float32(_ZERO + 0.5)))
    return levels, steps
