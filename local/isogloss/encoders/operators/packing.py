"""Clips of any lengths, end to end in one tensor. No step here loops over them, which would starve a GPU."""

import itertools
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import torch

_SHORT_FRAMES = 96


class Packing:
    """Which rows belong to which clip."""

    def __init__(self, lengths: Iterable[int], device: torch.device) -> None:
        self.lengths = list(lengths)
        self.rows, self.longest = sum(self.lengths), max(self.lengths)
        self._edges = list(itertools.accumulate(self.lengths, initial=0))
        self.bounds = torch.from_numpy(np.array(self._edges, np.int32)).to(device, non_blocking=True)
        """Where each clip starts, and where the last one ends."""

    @property
    def is_short(self) -> bool:
        """Whether a kernel does better with small blocks of rows."""
        return self.longest <= _SHORT_FRAMES

    @cached_property
    def sizes(self) -> torch.Tensor:
        return self.bounds.diff()

    @cached_property
    def clip(self) -> torch.Tensor:
        """Of each row."""
        return torch.repeat_interleave(self.sizes, output_size=self.rows)

    @cached_property
    def place(self) -> torch.Tensor:
        """Of each row, within its clip."""
        return torch.arange(self.rows, dtype=torch.int32, device=self.bounds.device) - self.bounds[self.clip]

    def rows_within(self, roomier: Packing) -> torch.Tensor:
        """Where these rows lie if each clip stands at the start of its slot in `roomier`."""
        return roomier.bounds[self.clip] + self.place

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        return [rows[start:end] for start, end in itertools.pairwise(self._edges)]

    def reduce(self, values: torch.Tensor, how: str) -> torch.Tensor:
        """The `sum` or `max` of each clip's rows."""
        return torch.segment_reduce(values, how, offsets=self.bounds, unsafe=True)

    def mirrored(self, clip: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        """The rows at `places` [n, any] of the n clips, each of which is mirrored at its ends."""
        first, last = self.bounds[clip, None], self.sizes[clip, None] - 1
        return first + (last - (last - places.abs()).abs_()).clamp_min_(0)


class Waveforms:
    """A batch's samples, copied to the device at once."""

    def __init__(self, clips: Sequence[np.ndarray], device: torch.device) -> None:
        self.packing = Packing(map(len, clips), device)
        joined = torch.empty(self.packing.rows, pin_memory=device.type == "cuda")
        self.samples = torch.cat(list(map(torch.from_numpy, clips)), out=joined).to(device, non_blocking=True)

    def in_slots(self, slots: Packing, hop: int, lead: int = 0) -> tuple[torch.Tensor, torch.Tensor]:
        """[slots.rows, hop]: samples from `lead` before each clip, mirrored beyond it, and their places in it."""
        places = slots.place[:, None] * hop + torch.arange(
            -lead, hop - lead, dtype=torch.int32, device=slots.clip.device
        )
        rows = self.packing.mirrored(slots.clip, places)
        return self.samples.index_select(0, rows.flatten()).view(rows.shape), places
