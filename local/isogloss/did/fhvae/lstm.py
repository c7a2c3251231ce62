"""torch's LSTM for inputs whose last columns are the same at every step, with a faster path for the CPU."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import nn

from isogloss.did.fhvae import cell

_PARTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


class Lstm(nn.LSTM):
    products = torch.float32
    """The type of matrix products on the CPU. States and sums are always fp32."""

    def layer(self, number: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The input weights, the recurrent weights and the bias."""
        inputs, recurrent, *biases = (getattr(self, f"{name}_l{number}") for name in _PARTS)
        return inputs, recurrent, biases[0] + biases[1]

    def run(self, frames: torch.Tensor, constant: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The top layer's outputs, and all layers' last ones side by side.

        `frames` is [steps, rows, width] and `constant` is [rows, width]. Either width may be 0.
        """
        if not frames.is_cpu:
            # cuDNN multiplies in TF32. Autocast would give it fp16, whatever was asked, and gradients could overflow.
            outputs, (last, _) = self(torch.cat([frames, constant.expand(len(frames), -1, -1)], 2))
            return outputs, torch.cat(list(last), 1)
        ends = []
        for number in range(self.num_layers):
            inputs, recurrent, bias = self.layer(number)
            inputs, of_constant = inputs.tensor_split([frames.shape[2]], dim=1)
            added = F.linear(constant, of_constant, bias) if of_constant.numel() else bias[None]
            frames = _Layer.apply(frames.contiguous(), added, inputs.to(self.products), recurrent.to(self.products))
            ends.append(frames[-1])
        return frames, torch.cat(ends, 1)


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *arguments: torch.Tensor) -> torch.Tensor:
        frames, added, inputs, recurrent = (tensor.detach() for tensor in arguments)
        (steps, rows, _), width = frames.shape, recurrent.shape[1]
        gates, outputs = torch.empty(steps, rows, 4 * width), torch.empty(steps, rows, width)
        states = torch.empty(steps + 1, rows, width)
        states[0] = 0
        gate_rows, added_rows, state_rows, output_rows = (one.numpy() for one in (gates, added, states, outputs))
        for now in range(steps):
            _accumulate(gates[now], frames[now], inputs.T, first=True)
            if now:
                _accumulate(gates[now], outputs[now - 1], recurrent.T)
            cell.step(gate_rows[now], added_rows, state_rows[now], state_rows[now + 1], output_rows[now])
        ctx.save_for_backward(frames, inputs, recurrent, gates, states, outputs)
        ctx.added_shape = added.shape
        return outputs

    @staticmethod
    def backward(ctx: Any, *outer: torch.Tensor) -> Any:
        frames, inputs, recurrent, gates, states, outputs = ctx.saved_tensors
        gate_rows, state_rows, d_state = gates.numpy(), states.numpy(), torch.zeros_like(states[0]).numpy()
        d_added = torch.zeros_like(gates[0])
        for now in reversed(range(len(gates))):
            d_output = outer[0][now].clone(memory_format=torch.contiguous_format)
            if now + 1 < len(gates):
                _accumulate(d_output, gates[now + 1], recurrent)
            cell.step_back(gate_rows[now], state_rows[now], state_rows[now + 1], d_output.numpy(), d_state)
            d_added += gates[now]
        gates, frames, outputs = (tensor.to(recurrent.dtype) for tensor in (gates, frames, outputs))
        return (
            gates @ inputs if ctx.needs_input_grad[0] else None,
            d_added.sum_to_size(ctx.added_shape),
            gates.flatten(0, 1).T @ frames.flatten(0, 1),
            gates[1:].flatten(0, 1).T @ outputs[:-1].flatten(0, 1),
        )


def _accumulate(total: torch.Tensor, rows: torch.Tensor, weight: torch.Tensor, first: bool = False) -> None:
    """Adds a product of the weight's type to `total`, whose content the first one replaces."""
    if weight.dtype == total.dtype:
        total.addmm_(rows, weight, beta=0 if first else 1)
    else:
        (total.copy_ if first else total.add_)(rows.to(weight.dtype) @ weight)
