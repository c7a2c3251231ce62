"""Embedding a corpus into archives, in chunks that survive a crash and can be shared among jobs."""

import functools
import itertools
import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from isogloss.data.arks import ark_writer
from isogloss.data.selection import balanced_runs
from isogloss.data.speech import frame_levels
from isogloss.data.stretches import Stretch, StretchReader
from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.pooled import Pooled
from isogloss.encoders.settings import LONGEST_CLIP_SECONDS
from isogloss.encoders.views import View
from isogloss.progress import Progress

if TYPE_CHECKING:
    from isogloss.encoders.embedder import Embedder

_CHUNK_SECONDS = 120.0
# Very short clips would otherwise make chunks that hold more vectors than audio.
_CHUNK_WINDOWS = 512


class Window(NamedTuple):
    """An utterance, or one of the equal parts of one that is too long for an encoder."""

    utterance: str
    stretch: Stretch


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
    precisions: set[str] = field(default_factory=set)

    def description(self, checkpoint: Checkpoint, views: Sequence[View]) -> dict[str, object]:
        """The content of embeddings.json."""
        return {
            "format_version": 1,
            "encoder": checkpoint.description,
            "views": views,
            "precisions": sorted(self.precisions),
        }


class Extraction:
    """Chunks depend on the corpus alone, so neither the number of jobs nor a restart changes a vector."""

    def __init__(self, stretches: Mapping[str, Stretch], scratch: Path) -> None:
        self._scratch = scratch
        self._chunks: list[list[Window]] = []
        seconds = math.inf
        for utterance, whole in sorted(stretches.items()):
            for stretch in whole.cut(math.ceil(whole.seconds / LONGEST_CLIP_SECONDS - 1e-9)):
                if seconds + stretch.seconds > _CHUNK_SECONDS + 1e-3 or len(self._chunks[-1]) == _CHUNK_WINDOWS:
                    self._chunks.append([])
                    seconds = 0
                self._chunks[-1].append(Window(utterance, stretch))
                seconds += stretch.seconds

    def compute(self, embedder: "Embedder", job: int = 1, jobs: int = 1) -> None:
        """Embed those of this job's chunks that are not yet on disk."""
        seconds = [sum(window.stretch.seconds for window in chunk) for chunk in self._chunks]
        mine = balanced_runs(seconds, jobs)[job - 1]
        waiting = [number for number in mine if not self._path(number).exists()]
        total, left = (sum(seconds[number] for number in numbers) for numbers in (mine, waiting))
        self._scratch.mkdir(parents=True, exist_ok=True)
        with StretchReader() as reader, Progress("embedding", total, "s of audio", total - left) as progress:
            decoded = ((number, reader.read_all(w.stretch for w in self._chunks[number])) for number in waiting)
            pages = (((n, clips), [clip for clip in clips if not isinstance(clip, str)]) for n, clips in decoded)
            for (number, clips), pooled in embedder.embed_stream(pages):
                precisions = [embedder.precision_for(len(clip)) for clip in clips if not isinstance(clip, str)]
                self._save(number, clips, pooled, precisions)
                progress.advance(seconds[number])

    def write_arks(self, views: Sequence[View], folder: Path, home: Path) -> Extracted:
        """One ark and scp a view, in key order. `home` is where `folder`'s files will end up."""
        extracted = Extracted()
        outcomes = (outcome for n in range(len(self._chunks)) for outcome in self._load(n, extracted.precisions))
        with ExitStack() as stack:
            writers = {view: stack.enter_context(ark_writer(folder, str(view), home)) for view in views}
            for utterance, own in itertools.groupby(outcomes, lambda outcome: outcome.utterance):
                _, whole, levels = functools.reduce(_joined, own)
                if isinstance(whole, str):
                    extracted.dropped[utterance] = whole
                    continue
                extracted.levels[utterance] = levels
                for view, add in writers.items():
                    add(utterance, whole.vectors[view])
        return extracted

    def _path(self, number: int) -> Path:
        return self._scratch / f"{number}.safetensors"

    def _save(self, number: int, clips: list[np.ndarray | str], pooled: list[Pooled], precisions: list[str]) -> None:
        views = list(pooled[0].vectors) if pooled else []
        tensors = {str(view): np.stack([one.vectors[view] for one in pooled]) for view in views}
        levels = [frame_levels(clip).astype(np.int8) for clip in clips if not isinstance(clip, str)]
        tensors["levels"] = np.concatenate([np.empty(0, np.int8), *levels])
        notes = {
            "views": views,
            "failures": [clip if isinstance(clip, str) else None for clip in clips],
            "frames": [one.frames for one in pooled],
            "level_counts": [len(one) for one in levels],
            "precisions": sorted(set(precisions)),
        }
        aside = self._path(number).with_suffix(f".{os.getpid()}.tmp")
        save_file(tensors, aside, metadata={"notes": json.dumps(notes)})
        aside.replace(self._path(number))

    def _load(self, number: int, precisions: set[str]) -> Iterator[_Outcome]:
        with safe_open(self._path(number), framework="np") as stored:
            notes = json.loads(stored.metadata()["notes"])
            views = [View(*view) for view in notes["views"]]
            vectors = [stored.get_tensor(str(view)) for view in views]
            levels = np.split(stored.get_tensor("levels"), np.cumsum(notes["level_counts"], dtype=int))
        precisions.update(notes["precisions"])
        finite = np.all([np.isfinite(rows).all(1) for rows in vectors], axis=0)
        embedded = zip(notes["frames"], np.atleast_1d(finite), levels, *vectors, strict=False)
        for (utterance, _), failure in zip(self._chunks[number], notes["failures"], strict=True):
            if failure:
                yield _Outcome(utterance, failure, np.empty(0))
                continue
            frames, is_finite, own_levels, *rows = next(embedded)
            pooled = Pooled(frames, dict(zip(views, rows, strict=True)))
            yield _Outcome(utterance, pooled if is_finite else "its embedding overflowed", own_levels)


def _joined(first: _Outcome, second: _Outcome) -> _Outcome:
    if isinstance(first.result, str):
        return first
    if isinstance(second.result, str):
        return second
    return _Outcome(first.utterance, first.result.merged_with(second.result), np.append(first.levels, second.levels))
