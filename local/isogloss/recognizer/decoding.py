"""Greedy CTC decoding of audio of any length, to phones with times."""

import itertools
import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from isogloss.audio.segments import AudioSegment
from isogloss.data.arks import Matrices, ark_writer
from isogloss.data.ctm import Mark
from isogloss.encoders import reuse
from isogloss.encoders.families.encoder import FRAME_SECONDS, Encoder
from isogloss.encoders.frames import save_frames, stored_frames
from isogloss.encoders.runner import Runner, to_host
from isogloss.encoders.windows import Window, encode, shards_of
from isogloss.neural.devices import pick_device
from isogloss.phones.maps import Phones, spread
from isogloss.recognizer.model import Model
from isogloss.recognizer.settings import RecognizeSettings
from isogloss.runtime.jobs import Job

# A window hears this much of its neighbours, so that no phone is decoded at an edge.
_CONTEXT_FRAMES = 25
# CTC marks a phone with a spike. It is taken to last until the next one, or for this long after its spike.
_TRAILING_FRAMES = 6
_KEPT = Path(reuse.FOLDER, "frames.scp")
log = logging.getLogger(__name__)


class PosteriorRunner(Runner[np.ndarray]):
    """Each frame's probability of each token."""

    def __init__(self, model: Model, precision: str, device: torch.device) -> None:
        super().__init__(model.checkpoint, model.top_layer, precision, device)
        self._head = model.head.to(device).eval()

    @torch.inference_mode()
    def process(self, encoder: Encoder, clips: list[np.ndarray]) -> list[np.ndarray]:
        packing = encoder.packing(clips)
        return packing.split(to_host(self._reduce(self._head(encoder.top_frames(clips, packing), packing))))

    def _reduce(self, scores: torch.Tensor) -> torch.Tensor:
        return scores.float().softmax(1)


class TokenRunner(PosteriorRunner):
    """Only each frame's best token."""

    def _reduce(self, scores: torch.Tensor) -> torch.Tensor:
        return scores.argmax(1).int()


class Decoding:
    """A segment that comes twice is decoded once, and one that a folder of `earlier` kept is not decoded again."""

    def __init__(
        self,
        segments: Iterable[AudioSegment],
        model: Model,
        settings: RecognizeSettings,
        scratch: Path,
        earlier: Iterable[Path | None] = (),
        posteriors: bool = False,
    ) -> None:
        self._model, self._precision, self._runner = (
            model,
            settings.precision,
            PosteriorRunner if posteriors else TokenRunner,
        )
        wholes = sorted(set(segments), key=lambda one: (str(one.location), one.start, one.end, str(one.channel)))
        sign = reuse.signer(
            Path(__file__), [model.checkpoint.identity, settings.window_seconds, settings.precision, posteriors]
        )
        self._signatures = {whole: sign(whole) for whole in wholes}
        kept = [Matrices(folder / _KEPT) for folder in earlier if folder and (folder / _KEPT).exists()]
        self._earlier = {signature: frames for frames in kept for signature in frames.places}
        fresh = [whole for whole in wholes if self._signatures[whole] not in self._earlier]
        self._spans = {whole: _spans(whole, settings.window_seconds) for whole in fresh}
        windows = (Window("", _heard(whole, span)) for whole, spans in self._spans.items() for span in spans)
        self._shards = shards_of(windows, reuse.scratch_for(scratch, list(map(self._signatures.get, fresh))))

    def compute(self, job: Job) -> None:
        log.info("Decoding %d utterances, and keeping %d", len(self._spans), len(self._signatures) - len(self._spans))
        runner = self._runner(self._model, self._precision, pick_device(job.gpus, job.number))
        encode(self._shards, runner, save_frames, "recognising", job)

    def results(self) -> Iterator[tuple[AudioSegment, np.ndarray | str]]:
        """The runner's row for each frame of each segment, or the reason why it has none."""
        stored = stored_frames(self._shards)
        for whole, signature in self._signatures.items():
            if whole not in self._spans:
                yield whole, self._earlier[signature].rows(signature)
                continue
            kept, failure = [], None
            for span, (_, rows) in zip(self._spans[whole], stored, strict=False):
                if isinstance(rows, str):
                    failure = rows
                else:
                    kept.append(rows.load()[min(span.start, _CONTEXT_FRAMES) :][: len(span)])
            yield whole, failure or np.concatenate(kept)

    def marks(self, out: Path, home: Path) -> dict[AudioSegment, list[Mark] | str]:
        """Also keeps the frames in `out`, whose files will end up in `home`."""
        found: dict[AudioSegment, list[Mark] | str] = {}
        (out / reuse.FOLDER).mkdir(parents=True)
        with ark_writer(out / reuse.FOLDER, _KEPT.stem, home / reuse.FOLDER) as keep:
            for whole, rows in self.results():
                if isinstance(rows, str):
                    found[whole] = rows
                    continue
                keep(self._signatures[whole], rows)
                best = rows.argmax(1) if rows.ndim > 1 else rows.astype(int)
                found[whole] = marks_of(best.tolist(), self._model.tokens, whole.seconds)
        return found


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


def _spans(whole: AudioSegment, window_seconds: float) -> list[range]:
    """The frames that each window decides."""
    frames, count = math.ceil(whole.seconds / FRAME_SECONDS), math.ceil(whole.seconds / window_seconds)
    return [range(frames * index // count, frames * (index + 1) // count) for index in range(count)]


def _heard(whole: AudioSegment, span: range) -> AudioSegment:
    start, end = (
        whole.start + frame * FRAME_SECONDS for frame in (span.start - _CONTEXT_FRAMES, span.stop + _CONTEXT_FRAMES)
    )
    return whole._replace(start=max(start, whole.start), end=min(end, whole.end))
