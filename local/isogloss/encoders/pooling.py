"""Pooling frames over time."""

from collections.abc import Sequence

import torch

from isogloss.encoders.attention import equal_length_runs


def pool(frames: torch.Tensor, lengths: Sequence[int], poolings: Sequence[str]) -> dict[str, torch.Tensor]:
    """[clips, width] for each pooling of packed frames. The mean is always there: merging deviations needs it."""
    parts: dict[str, list[torch.Tensor]] = {name: [] for name in ("mean", *poolings)}
    for rows, length in equal_length_runs(lengths):
        clips = frames[rows].unflatten(0, (-1, length))
        mean = clips.mean(1)
        parts["mean"].append(mean)
        if "max" in parts:
            parts["max"].append(clips.amax(1))
        if "std" in parts:
            # Several times faster than Tensor.std along this axis.
            parts["std"].append((clips - mean[:, None]).square_().mean(1).sqrt_())
    return {name: torch.cat(vectors) for name, vectors in parts.items()}
