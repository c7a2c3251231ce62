"""Greedy CTC decoding of audio of any length, to phones with times."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from isogloss.data.ctm import Mark
from isogloss.data.stretches import Stretch
from isogloss.encoders.chunks import Chunks, Window
from isogloss.encoders.encoder import FRAME_SECONDS, Encoder
from isogloss.encoders.frames import save_frames, stored_frames
from isogloss.encoders.runner import Runner
from isogloss.phones.maps import Phones, spread
from isogloss.recognizer.model import Model

# A window hears this much of its neighbours, so that no phone is decoded at an edge.
_CONTEXT_FRAMES = 25
# CTC marks a phone with a spike. It is taken to last until the next one, or for this long after its spike.
_TRAILING_FRAMES = 6


class PosteriorRunner(Runner[np.ndarray]):
    """Each frame's probability of each token."""

    def __init__(self, model: Model, precision: str, device: torch.device) -> None:
        super().__init__(model.checkpoint, model.top_layer, precision, device)
        self._head = model.head.to(device).eval()

    @torch.inference_mode()
    def process(self, encoder: Encoder, clips: list[np.ndarray]) -> list[np.ndarray]:
        lengths = list(map(len, frames := encoder.top_frames(clips)))
        return [own.numpy() for own in self._reduce(self._head(torch.cat(frames), lengths)).cpu().split(lengths)]

    def _reduce(self, scores: torch.Tensor) -> torch.Tensor:
        return scores.softmax(1).half()


class TokenRunner(PosteriorRunner):
    """Only each frame's best token."""

    def _reduce(self, scores: torch.Tensor) -> torch.Tensor:
        return scores.argmax(1).int()


class Decoding:
    """A stretch that several data dirs hold is decoded once."""

    def __init__(self, stretches: Iterable[Stretch], window_seconds: float, scratch: Path) -> None:
        wholes = sorted(set(stretches), key=lambda one: (str(one.location), one.start, one.end, str(one.channel)))
        self._spans = {whole: _spans(whole, window_seconds) for whole in wholes}
        windows = (Window("", _heard(whole, span)) for whole, spans in self._spans.items() for span in spans)
        self._chunks = Chunks(windows, scratch)

    def compute(self, runner: PosteriorRunner, job: int = 1, jobs: int = 1) -> None:
        self._chunks.compute(runner, save_frames, "recognising", job, jobs)

    def results(self) -> Iterator[tuple[Stretch, np.ndarray | str]]:
        """The runner's row for each frame of each stretch, or the reason why it has none."""
        stored = stored_frames(self._chunks)
        for whole, spans in self._spans.items():
            kept, failure = [], None
            for span, (_, rows) in zip(spans, stored, strict=False):
                if isinstance(rows, str):
                    failure = rows
                else:
                    kept.append(rows.load()[min(span.start, _CONTEXT_FRAMES) :][: len(span)])
            yield whole, failure or np.concatenate(kept)


def marks_of(best: Sequence[int], tokens: Sequence[Phones], seconds: float) -> list[Mark]:
    """Repeats of a token are one, unless a blank parts them."""
    spikes, frame = [], 0
    for token, run in itertools.groupby(best):
        start, frame = frame, frame + len(list(run))
        if tokens[token]:
            spikes.append((tokens[token], start, frame))
    marks = []
    for (phones, start, end), limit in zip(spikes, [*(spike[1] for spike in spikes[1:]), frame], strict=False):
        marks += spread(phones, start * FRAME_SECONDS, min(min(end + _TRAILING_FRAMES, limit) * FRAME_SECONDS, seconds))
    return marks


def _spans(whole: Stretch, window_seconds: float) -> list[range]:
    """The frames that each window decides."""
    frames, count = math.ceil(whole.seconds / FRAME_SECONDS), math.ceil(whole.seconds / window_seconds)
    return [range(frames * index // count, frames * (index + 1) // count) for index in range(count)]


def _heard(whole: Stretch, span: range) -> Stretch:
    start, end = (
        whole.start + frame * FRAME_SECONDS for frame in (span.start - _CONTEXT_FRAMES, span.stop + _CONTEXT_FRAMES)
    )
    return whole._replace(start=max(start, whole.start), end=min(end, whole.end))
