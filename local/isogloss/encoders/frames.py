"""A shard's results on disk, where each window has a row for each frame."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from isogloss.encoders.windows import Window
from isogloss.runtime.jobs import Shards


class Rows(NamedTuple):
    path: Path
    start: int
    frames: int

    def load(self) -> np.ndarray:
        with safe_open(self.path, framework="np") as stored:
            return stored.get_slice("frames")[self.start : self.start + self.frames]


def save_frames(path: Path, clips: list[np.ndarray | str], frames: list[np.ndarray]) -> None:
    lengths = map(len, frames)
    outcomes = [clip if isinstance(clip, str) else next(lengths) for clip in clips]
    save_file({"frames": np.concatenate(frames or [np.empty(0)])}, path, {"outcomes": json.dumps(outcomes)})


def stored_frames(shards: Shards[Window]) -> Iterator[tuple[Window, Rows | str]]:
    """Each window's rows, or the reason why it has none."""
    for number, windows in enumerate(shards.items):
        with safe_open(path := shards.path(number), framework="np") as stored:
            outcomes = json.loads(stored.metadata()["outcomes"])
        starts = itertools.accumulate((0 if isinstance(one, str) else one for one in outcomes), initial=0)
        for window, outcome, start in zip(windows, outcomes, starts, strict=False):
            yield window, outcome if isinstance(outcome, str) else Rows(path, start, outcome)
