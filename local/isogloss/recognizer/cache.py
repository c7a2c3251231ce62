"""The frozen layers' output, computed once and read from disk in every epoch."""

import itertools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file

from isogloss.data.stretches import Stretch
from isogloss.encoders.chunks import Chunks, Window
from isogloss.encoders.encoder import Encoder
from isogloss.encoders.runner import Runner


class Take(NamedTuple):
    """An utterance at one speed."""

    utterance: str
    path: Path
    start: int
    frames: int

    def load(self) -> torch.Tensor:
        with safe_open(self.path, framework="pt") as stored:
            return stored.get_slice("frames")[self.start : self.start + self.frames]


class FrameRunner(Runner[torch.Tensor]):
    def process(self, encoder: Encoder, clips: list[np.ndarray]) -> list[torch.Tensor]:
        limit = torch.finfo(torch.float16).max
        return [frames.clamp(-limit, limit).half().cpu() for frames in encoder.top_frames(clips)]


class FrameCache:
    def __init__(self, stretches: Mapping[str, Sequence[Stretch]], scratch: Path) -> None:
        """Each utterance has a stretch for each of its speeds."""
        windows = (Window(utterance, stretch) for utterance in sorted(stretches) for stretch in stretches[utterance])
        self._chunks = Chunks(windows, scratch, ".safetensors")

    def compute(self, runner: FrameRunner, job: int = 1, jobs: int = 1) -> None:
        self._chunks.compute(runner, _save, "caching the frozen layers", job, jobs)

    def takes(self) -> tuple[dict[str, list[Take]], dict[str, str]]:
        """Each utterance's takes, and the reasons of those that have none."""
        takes: dict[str, list[Take]] = {}
        failures = {}
        for number, windows in enumerate(self._chunks.windows):
            with safe_open(path := self._chunks.path(number), framework="pt") as stored:
                outcomes = json.loads(stored.metadata()["outcomes"])
            starts = itertools.accumulate((0 if isinstance(one, str) else one for one in outcomes), initial=0)
            for (utterance, _), outcome, start in zip(windows, outcomes, starts, strict=False):
                if isinstance(outcome, str):
                    failures[utterance] = outcome
                else:
                    takes.setdefault(utterance, []).append(Take(utterance, path, start, outcome))
        return {name: own for name, own in takes.items() if name not in failures}, failures


def _save(path: Path, clips: list[np.ndarray | str], frames: list[torch.Tensor]) -> None:
    lengths = map(len, frames)
    outcomes = [clip if isinstance(clip, str) else next(lengths) for clip in clips]
    save_file({"frames": torch.cat(frames or [torch.empty(0)])}, path, {"outcomes": json.dumps(outcomes)})
