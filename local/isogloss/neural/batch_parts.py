"""Learning from a batch in parts: one for each core, or as few as a GPU's memory allows."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch

from isogloss.errors import IsoglossError
from isogloss.neural.cores import on_cores

# The parts do not depend on the number of cores, and so neither does a trained model.
_MOST_PARTS = 4

type Figures = Callable[..., torch.Tensor]
"""From some rows of a batch to a vector of sums over them. Only its first entry has a gradient."""
type _Batch = Sequence[torch.Tensor]


def summed_in_parts(figures: Figures, module: torch.nn.Module, batch: _Batch, fewest_rows: int = 1) -> torch.Tensor:
    """`figures(*batch)`. Each core runs its part backwards too, while the activations are still in its cache."""
    parts = min(_MOST_PARTS, len(batch[0]) // fewest_rows)
    if parts < 2 or not batch[0].is_cpu:
        return summed_within_memory(figures, module, batch)
    run = functools.partial(_with_gradients, figures, parameters := _learning(module))
    return _Attached.apply(_summed(on_cores(run, _split(batch, parts))), *parameters)


def summed_within_memory(figures: Figures, module: torch.nn.Module, batch: _Batch) -> torch.Tensor:
    """`figures(*batch)`. A batch that exhausts the memory is halved, which leaves the gradient as it is."""
    parameters = _learning(module)

    def fitted(part: _Batch) -> list[torch.Tensor]:
        try:
            return _with_gradients(figures, parameters, part)
        except torch.OutOfMemoryError:
            if len(part[0]) == 1:
                raise IsoglossError(
                    "one utterance does not fit the GPU's free memory. Free it, or use --ngpu 0."
                ) from None
        # Only here has the exception let go of the failed part's tensors.
        return _summed(map(fitted, _split(part, 2)))

    return _Attached.apply(fitted(batch), *parameters)


def _learning(module: torch.nn.Module) -> list[torch.Tensor]:
    return list(module.parameters()) if torch.is_grad_enabled() else []


def _split(batch: _Batch, parts: int) -> list[_Batch]:
    return list(zip(*(tensor.tensor_split(parts) for tensor in batch), strict=True))


def _with_gradients(figures: Figures, parameters: list[torch.Tensor], part: _Batch) -> list[torch.Tensor]:
    with torch.set_grad_enabled(bool(parameters)):
        found = figures(*part)
        return [found.detach(), *(torch.autograd.grad(found[0], parameters) if parameters else ())]


def _summed(parts: Iterable[list[torch.Tensor]]) -> list[torch.Tensor]:
    return functools.reduce(lambda total, more: list(torch._foreach_add(total, more)), parts)


class _Attached(torch.autograd.Function):
    """Figures whose gradients are already known."""

    @staticmethod
    def forward(ctx: Any, found: list[torch.Tensor], *_parameters: torch.Tensor) -> torch.Tensor:
        total, *ctx.gradients = found
        return total

    @staticmethod
    def backward(ctx: Any, *outer: torch.Tensor) -> Any:
        return None, *torch._foreach_mul(ctx.gradients, outer[0][0])
