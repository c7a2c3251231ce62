"""Pooling frames over time."""

from collections.abc import Sequence
from types import ModuleType

import torch

from isogloss.encoders.families.transformer import State
from isogloss.encoders.operators.attention import equal_length_runs
from isogloss.encoders.operators.packing import Packing
from isogloss.encoders.operators.vetting import by_kernel

_STATISTICS = ("mean", "max", "std")


def pool(state: State, packing: Packing, poolings: Sequence[str], fused: bool = False) -> dict[str, torch.Tensor]:
    """[clips, width] for each pooling of packed frames. The mean is always there: merging deviations needs it."""
    wanted = [name for name in _STATISTICS if name == "mean" or name in poolings]
    reduce = _in_one_pass if fused else _run_by_run
    pooled = reduce(state.frames, packing, wanted)
    if "neurons" in poolings and state.neurons is not None:
        pooled["neurons"] = reduce(state.neurons, packing, ["mean"])["mean"]
    return pooled


def _in_one_pass(frames: torch.Tensor, packing: Packing, wanted: list[str]) -> dict[str, torch.Tensor]:
    def launch(kernels: ModuleType) -> tuple[torch.Tensor, ...]:
        found = kernels.pool(frames, packing, "max" in wanted, "std" in wanted)
        return tuple(found[_STATISTICS.index(name)] for name in wanted)

    form = frames.dtype, frames.shape[1], *wanted
    pooled = by_kernel("pool", form, launch, lambda: tuple(_run_by_run(frames, packing, wanted).values()))
    return dict(zip(wanted, pooled, strict=True))


def _run_by_run(frames: torch.Tensor, packing: Packing, wanted: list[str]) -> dict[str, torch.Tensor]:
    parts: dict[str, list[torch.Tensor]] = {name: [] for name in wanted}
    for rows, length in equal_length_runs(packing.lengths):
        clips = frames[rows].unflatten(0, (-1, length))
        mean = clips.mean(1, dtype=torch.float32)
        parts["mean"].append(mean)
        if "max" in parts:
            parts["max"].append(clips.amax(1))
        if "std" in parts:
            # Several times faster than Tensor.std along this axis.
            parts["std"].append((clips - mean[:, None]).square_().mean(1).sqrt_())
    return {name: torch.cat(vectors) for name, vectors in parts.items()}
