"""An LSTM step's gates in one pass over memory. Gates are [rows, 4 * width], in torch's order: i, f, g, o."""

from typing import Any

import numpy as np
from numba import njit
from numpy import float32

# Without Python's check for division by zero, the loops become vector instructions.
_COMPILED: dict[str, Any] = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}


@njit(inline="always", **_COMPILED)
def _tanh(value: Any) -> float32:
    """Lambert's continued fraction, cut after twelve terms: within 1e-6. The library's tanh is not vectorised."""
    x = min(max(value, float32(-7.5)), float32(7.5))
    s = x * x
    above = (((float32(78) * s + float32(75075)) * s + float32(18378360)) * s + float32(1571349780)) * s
    above = (above + float32(45831035250)) * s + float32(316234143225)
    below = ((((s + float32(3003)) * s + float32(1351350)) * s + float32(192972780)) * s + float32(9820936125)) * s
    return x * above / ((below + float32(151242416325)) * s + float32(316234143225))


@njit(inline="always", **_COMPILED)
def _sigmoid(value: Any) -> float32:
    return float32(0.5) + float32(0.5) * _tanh(float32(0.5) * value)


@njit(**_COMPILED)
def step(gates: np.ndarray, added: np.ndarray, before: np.ndarray, state: np.ndarray, output: np.ndarray) -> None:
    """Turns `gates + added` into activations in place, and fills the new state and output. `added` may be one row."""
    width = state.shape[1]
    for row in range(len(gates)):
        gate_row, more, old, new, out = gates[row], added[row % len(added)], before[row], state[row], output[row]
        i, f, g, o = (
            gate_row[:width],
            gate_row[width : 2 * width],
            gate_row[2 * width : 3 * width],
            gate_row[3 * width :],
        )
        for unit in range(4 * width):
            gate_row[unit] += more[unit]
        for unit in range(width):
            g[unit] = _tanh(g[unit])
        for gate in (i, f, o):
            for unit in range(width):
                gate[unit] = _sigmoid(gate[unit])
        for unit in range(width):
            new[unit] = f[unit] * old[unit] + i[unit] * g[unit]
        for unit in range(width):
            out[unit] = o[unit] * _tanh(new[unit])


@njit(**_COMPILED)
def step_back(
    gates: np.ndarray, before: np.ndarray, state: np.ndarray, d_output: np.ndarray, d_state: np.ndarray
) -> None:
    """Turns the activations into their inputs' gradients in place, and `d_state` into that of the state before."""
    width, one = state.shape[1], float32(1)
    for row in range(len(gates)):
        gate_row, old, new, d_out, d_new = gates[row], before[row], state[row], d_output[row], d_state[row]
        i, f, g, o = (
            gate_row[:width],
            gate_row[width : 2 * width],
            gate_row[2 * width : 3 * width],
            gate_row[3 * width :],
        )
        for unit in range(width):
            squashed, through = _tanh(new[unit]), d_out[unit] * o[unit]
            d_new[unit] += through * (one - squashed * squashed)
            o[unit] = through * squashed * (one - o[unit])
        for unit in range(width):
            opened, offered = i[unit], g[unit]
            i[unit] = d_new[unit] * opened * offered * (one - opened)
            g[unit] = d_new[unit] * opened * (one - offered * offered)
        for unit in range(width):
            d_new[unit] *= f[unit]
            f[unit] = d_new[unit] * old[unit] * (one - f[unit])
