"""Embedding a corpus into archives."""

import functools
import itertools
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from isogloss.data.arks import ark_writer
from isogloss.data.speech import frame_levels
from isogloss.data.stretches import Stretch
from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.chunks import Chunks, Window
from isogloss.encoders.pooled import Pooled
from isogloss.encoders.settings import LONGEST_CLIP_SECONDS
from isogloss.encoders.views import View

if TYPE_CHECKING:
    from isogloss.encoders.embedder import Embedder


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
    def __init__(self, stretches: Mapping[str, Stretch], scratch: Path) -> None:
        windows = (
            Window(utterance, stretch)
            for utterance, whole in sorted(stretches.items())
            for stretch in whole.cut(math.ceil(whole.seconds / LONGEST_CLIP_SECONDS - 1e-9))
        )
        self._chunks = Chunks(windows, scratch)

    def compute(self, embedder: "Embedder", job: int = 1, jobs: int = 1) -> None:
        self._chunks.compute(embedder, functools.partial(self._save, embedder), "embedding", job, jobs)

    def write_arks(self, views: Sequence[View], folder: Path, home: Path) -> Extracted:
        """One ark and scp a view, in key order. `home` is where `folder`'s files will end up."""
        extracted = Extracted()
        outcomes = (
            outcome for n in range(len(self._chunks.windows)) for outcome in self._load(n, extracted.precisions)
        )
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

    def _save(self, embedder: "Embedder", path: Path, clips: list[np.ndarray | str], pooled: list[Pooled]) -> None:
        views = list(pooled[0].vectors) if pooled else []
        tensors = {str(view): np.stack([one.vectors[view] for one in pooled]) for view in views}
        levels = [frame_levels(clip).astype(np.int8) for clip in clips if not isinstance(clip, str)]
        tensors["levels"] = np.concatenate([np.empty(0, np.int8), *levels])
        notes = {
            "views": views,
            "failures": [clip if isinstance(clip, str) else None for clip in clips],
            "frames": [one.frames for one in pooled],
            "level_counts": [len(one) for one in levels],
            "precisions": sorted({embedder.precision_for(len(clip)) for clip in clips if not isinstance(clip, str)}),
        }
        save_file(tensors, path, metadata={"notes": json.dumps(notes)})

    def _load(self, number: int, precisions: set[str]) -> Iterator[_Outcome]:
        with safe_open(self._chunks.path(number), framework="np") as stored:
            notes = json.loads(stored.metadata()["notes"])
            views = [View(*view) for view in notes["views"]]
            vectors = [stored.get_tensor(str(view)) for view in views]
            levels = np.split(stored.get_tensor("levels"), np.cumsum(notes["level_counts"], dtype=int))
        precisions.update(notes["precisions"])
        finite = np.all([np.isfinite(rows).all(1) for rows in vectors], axis=0)
        embedded = zip(notes["frames"], np.atleast_1d(finite), levels, *vectors, strict=False)
        for (utterance, _), failure in zip(self._chunks.windows[number], notes["failures"], strict=True):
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
