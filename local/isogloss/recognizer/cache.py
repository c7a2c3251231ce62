"""The frozen layers' output, computed once and read from disk in every epoch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from isogloss.audio.segments import AudioSegment
from isogloss.encoders.families.encoder import Encoder
from isogloss.encoders.frames import Rows, save_frames, stored_frames
from isogloss.encoders.runner import Runner, to_host
from isogloss.encoders.windows import Window, encode, shards_of
from isogloss.runtime.jobs import Job


class Take(NamedTuple):
    """An utterance at one speed."""

    utterance: str
    rows: Rows


class FrameRunner(Runner[np.ndarray]):
    def process(self, encoder: Encoder, clips: list[np.ndarray]) -> list[np.ndarray]:
        limit, packing = torch.finfo(torch.float16).max, encoder.packing(clips)
        return packing.split(to_host(encoder.top_frames(clips, packing).clamp(-limit, limit).half()))


class FrameCache:
    def __init__(self, segments: Mapping[str, Sequence[AudioSegment]], scratch: Path) -> None:
        """Each utterance has a segment for each of its speeds."""
        windows = (Window(utterance, segment) for utterance in sorted(segments) for segment in segments[utterance])
        self._shards = shards_of(windows, scratch)

    def compute(self, runner: FrameRunner, job: Job) -> None:
        encode(self._shards, runner, save_frames, "caching the frozen layers", job)

    def takes(self) -> tuple[dict[str, list[Take]], dict[str, str]]:
        """Each utterance's takes, and the reasons of those that have none."""
        takes: dict[str, list[Take]] = {}
        failures = {}
        for (utterance, _), rows in stored_frames(self._shards):
            if isinstance(rows, str):
                failures[utterance] = rows
            else:
                takes.setdefault(utterance, []).append(Take(utterance, rows))
        return {name: speeds for name, speeds in takes.items() if name not in failures}, failures
