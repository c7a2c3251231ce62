"""Embedding a corpus into archives."""

import functools
import heapq
import itertools
import json
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from isogloss.audio.segments import AudioSegment
from isogloss.audio.speech import frame_levels
from isogloss.data.arks import ark_writer, read_ark
from isogloss.data.tables import read_table, write_table
from isogloss.encoders import reuse
from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.pooled import Pooled
from isogloss.encoders.settings import LONGEST_CLIP_SECONDS
from isogloss.encoders.views import View
from isogloss.encoders.windows import Window, encode, shards_of, usable
from isogloss.runtime.jobs import Job
from isogloss.runtime.text import read_json, write_json

if TYPE_CHECKING:
    from isogloss.encoders.embedder import Embedder

_SIGNATURES = f"{reuse.FOLDER}/signatures"
log = logging.getLogger(__name__)


class _Outcome(NamedTuple):
    utterance: str
    result: Pooled | str
    """A string is the reason for failure."""
    levels: np.ndarray


@dataclass
class Extracted:
    dropped: dict[str, str] = field(default_factory=dict)
    levels: dict[str, np.ndarray] = field(default_factory=dict)
    """The frame levels of each embedded utterance."""


class Extraction:
    def __init__(
        self,
        segments: Mapping[str, AudioSegment],
        checkpoint: Checkpoint,
        views: Sequence[View],
        precision: str,
        scratch: Path,
        earlier: Path | None = None,
    ) -> None:
        """`earlier` is a folder that `write_arks` wrote. What it holds of the same audio is not embedded again."""
        self._checkpoint, self._views, self._precision, self._earlier = checkpoint, views, precision, earlier
        sign = reuse.signer(Path(__file__), [checkpoint.identity, views, precision])
        self._signatures = {utterance: sign(segment) for utterance, segment in segments.items()}
        known = read_table(earlier / _SIGNATURES) if earlier and (earlier / _SIGNATURES).exists() else {}
        self._kept = {
            utterance for utterance, signature in self._signatures.items() if known.get(utterance) == signature
        }
        fresh = sorted(segments.keys() - self._kept)
        windows = (Window(utterance, part) for utterance in fresh for part in _within_reach(segments[utterance]))
        self._shards = shards_of(windows, reuse.scratch_for(scratch, fresh))

    def compute(self, job: Job, embedder: Embedder | None = None) -> Embedder | None:
        """Gives the embedder, if it had to load one, for another extraction of the same views to take."""
        log.info("Embedding %d clips, and keeping %d", len(self._signatures) - len(self._kept), len(self._kept))
        if self._shards.items:
            from isogloss.encoders.embedder import Embedder
            from isogloss.neural.devices import pick_device

            device = pick_device(job.gpus, job.number)
            embedder = embedder or Embedder(self._checkpoint, self._views, self._precision, device)
            encode(self._shards, embedder, functools.partial(self._save, embedder), "embedding", job)
        return embedder

    def write_arks(self, folder: Path, home: Path, **described: object) -> Extracted:
        """One ark and scp a view, in key order, and embeddings.json. `home` is where `folder`'s files will end up."""
        extracted, precisions = Extracted(), set[str]()
        fresh = (outcome for n in range(len(self._shards.items)) for outcome in self._load(n, precisions))
        outcomes = heapq.merge(fresh, self._reused(precisions), key=lambda outcome: outcome.utterance)
        (folder / reuse.FOLDER).mkdir(parents=True)
        with ExitStack() as stack:
            writers = {view: stack.enter_context(ark_writer(folder, str(view), home)) for view in self._views}
            add_levels = stack.enter_context(ark_writer(folder / reuse.FOLDER, "levels", home / reuse.FOLDER))
            for utterance, windows in itertools.groupby(outcomes, lambda outcome: outcome.utterance):
                _, whole, levels = functools.reduce(_joined, windows)
                if isinstance(whole, str):
                    extracted.dropped[utterance] = whole
                    continue
                extracted.levels[utterance] = levels
                add_levels(utterance, levels)
                for view, add in writers.items():
                    add(utterance, whole.vectors[view])
        write_table(folder / _SIGNATURES, {utterance: self._signatures[utterance] for utterance in extracted.levels})
        about = {"encoder": self._checkpoint.description, "views": self._views, "precisions": sorted(precisions)}
        write_json(folder / "embeddings.json", {"format_version": 1, **about, **described})
        return extracted

    def _reused(self, precisions: set[str]) -> Iterator[_Outcome]:
        if self._earlier and self._kept:
            precisions.update(read_json(self._earlier / "embeddings.json")["precisions"])
            arks = [read_ark(self._earlier / f"{name}.ark") for name in (f"{reuse.FOLDER}/levels", *self._views)]
            for (utterance, levels), *entries in zip(*arks, strict=True):
                if utterance in self._kept:
                    vectors = {view: vector for view, (_, vector) in zip(self._views, entries, strict=True)}
                    yield _Outcome(utterance, Pooled(0, vectors), levels.astype(np.int8))

    def _save(self, embedder: Embedder, path: Path, clips: list[np.ndarray | str], pooled: list[Pooled]) -> None:
        views = list(pooled[0].vectors) if pooled else []
        tensors = {str(view): np.stack([one.vectors[view] for one in pooled]) for view in views}
        levels = [frame_levels(clip).astype(np.int8) for clip in usable(clips)]
        tensors["levels"] = np.concatenate([np.empty(0, np.int8), *levels])
        notes = {
            "views": views,
            "failures": [clip if isinstance(clip, str) else None for clip in clips],
            "frames": [one.frames for one in pooled],
            "level_counts": [len(one) for one in levels],
            "precisions": sorted({embedder.precision_for(len(clip)) for clip in usable(clips)}),
        }
        save_file(tensors, path, metadata={"notes": json.dumps(notes)})

    def _load(self, number: int, precisions: set[str]) -> Iterator[_Outcome]:
        with safe_open(self._shards.path(number), framework="np") as stored:
            notes = json.loads(stored.metadata()["notes"])
            views = [View(*view) for view in notes["views"]]
            vectors = [stored.get_tensor(str(view)) for view in views]
            levels = np.split(stored.get_tensor("levels"), np.cumsum(notes["level_counts"], dtype=int))
        precisions.update(notes["precisions"])
        finite = np.all([np.isfinite(rows).all(1) for rows in vectors], axis=0)
        embedded = zip(notes["frames"], np.atleast_1d(finite), levels, *vectors, strict=False)
        for (utterance, _), failure in zip(self._shards.items[number], notes["failures"], strict=True):
            if failure:
                yield _Outcome(utterance, failure, np.empty(0))
                continue
            frames, is_finite, clip_levels, *rows = next(embedded)
            pooled = Pooled(frames, dict(zip(views, rows, strict=True)))
            yield _Outcome(utterance, pooled if is_finite else "its embedding overflowed", clip_levels)


def _within_reach(segment: AudioSegment) -> list[AudioSegment]:
    return segment.cut(math.ceil(segment.seconds / LONGEST_CLIP_SECONDS - 1e-9))


def _joined(first: _Outcome, second: _Outcome) -> _Outcome:
    if isinstance(first.result, str):
        return first
    if isinstance(second.result, str):
        return second
    return _Outcome(first.utterance, first.result.merged_with(second.result), np.append(first.levels, second.levels))
