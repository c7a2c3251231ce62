"""A view is one layer under one pooling: one vector a clip, and one archive."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from isogloss.encoders.checkpoint import Checkpoint
from isogloss.errors import IsoglossError


class View(NamedTuple):
    layer: int
    pooling: str

    def __str__(self) -> str:
        return f"layer{self.layer}_{self.pooling}"


def views_of(checkpoint: Checkpoint, layers: Iterable[int | str], poolings: Collection[str]) -> list[View]:
    """Layers are numbers, `last` or `all`."""
    named = {"all": range(checkpoint.depth + 1), "last": [checkpoint.depth]}
    numbers = {number for layer in layers for number in (named[layer] if isinstance(layer, str) else [layer])}
    if max(numbers) > checkpoint.depth:
        raise IsoglossError(f"{checkpoint.name} has no layer {max(numbers)}. Choose from 0 to {checkpoint.depth}.")
    if "lid" in poolings and not checkpoint.has_lid_embedding:
        raise IsoglossError(f"{checkpoint.name} is no VoxLingua107 model, and so has no lid pooling. Choose another.")
    views = {View(checkpoint.depth if pooling == "lid" else n, pooling) for pooling in poolings for n in numbers}
    if not (views := views - {View(0, "neurons")}):
        raise IsoglossError("layer 0 has no neurons. Choose another layer or pooling.")
    return sorted(views)
