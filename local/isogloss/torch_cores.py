"""Giving each core its own part of torch's work. For small networks that beats threading each operator."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch

from isogloss.machine import core_count, keep_freed_memory

# The parts do not depend on the number of cores, and so neither does a trained model.
_MOST_PARTS = 4


@functools.cache
def _workers() -> ThreadPoolExecutor:
    keep_freed_memory()
    return ThreadPoolExecutor(core_count(), initializer=torch.set_num_threads, initargs=(1,))


def on_cores[T, R](work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Results in order. `work` may not call this itself."""
    return _workers().map(work, items)


def summed_in_parts(
    figures: Callable[..., torch.Tensor], module: torch.nn.Module, batch: Sequence[torch.Tensor], fewest_rows: int = 1
) -> torch.Tensor:
    """`figures(*batch)`, a vector of sums over the batch's rows. Only its first entry has a gradient."""
    parts = min(_MOST_PARTS, len(batch[0]) // fewest_rows)
    if parts < 2 or not batch[0].is_cpu:
        return figures(*batch)
    pieces = list(zip(*(tensor.tensor_split(parts) for tensor in batch), strict=True))
    if not torch.is_grad_enabled():
        return torch.stack(list(on_cores(torch.no_grad()(lambda piece: figures(*piece)), pieces))).sum(0)
    return _InParts.apply(figures, pieces, *module.parameters())


class _InParts(torch.autograd.Function):
    """Each core runs its part backwards too, while the activations are still in its cache."""

    @staticmethod
    def forward(ctx: Any, figures: Callable[..., torch.Tensor], pieces: list[Any], *parameters: torch.Tensor) -> Any:
        def run(piece: Sequence[torch.Tensor]) -> list[torch.Tensor]:
            found = figures(*piece)
            return [found.detach(), *torch.autograd.grad(found[0], parameters)]

        total, *ctx.gradients = (functools.reduce(torch.add, own) for own in zip(*on_cores(run, pieces), strict=True))
        return total

    @staticmethod
    def backward(ctx: Any, *outer: torch.Tensor) -> Any:
        return None, None, *(gradient * outer[0][0] for gradient in ctx.gradients)
