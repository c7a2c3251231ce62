"""Pooling frames over time."""

from collections.abc import Sequence

import torch

from isogloss.encoders.attention import equal_length_runs
from isogloss.encoders.transformer import State


def pool(state: State, lengths: Sequence[int], poolings: Sequence[str]) -> dict[str, torch.Tensor]:
    """[clips, width] for each pooling of packed frames. The mean is always there: merging deviations needs it."""
    parts: dict[str, list[torch.Tensor]] = {name: [] for name in ("mean", *poolings)}
    for rows, length in equal_length_runs(lengths):
        clips = state.frames[rows].unflatten(0, (-1, length))
        mean = clips.mean(1)
        parts["mean"].append(mean)
        if "max" in parts:
            parts["max"].append(clips.amax(1))
        if "std" in parts:
            # Several times faster than Tensor.std along this axis.
            parts["std"].append((clips - mean[:, None]).square_().mean(1).sqrt_())
        if "neurons" in parts and state.neurons is not None:
            parts["neurons"].append(state.neurons[rows].unflatten(0, (-1, length)).mean(1, dtype=torch.float32))
    return {name: torch.cat(vectors) for name, vectors in parts.items() if vectors}
