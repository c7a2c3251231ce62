"""Applying a saved model to new audio."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from isogloss.audio.recording import SAMPLE_RATE, AudioError
from isogloss.audio.segments import SegmentReader, whole_file
from isogloss.audio.snippets import cut_snippets
from isogloss.audio.speech import frame_levels, speech_fractions
from isogloss.classifier.model import Model
from isogloss.encoders.checkpoint import find_again

_SNIPPETS_AT_ONCE = 8


@dataclass(eq=False)
class _File:
    failure: str | None = None
    levels: list[np.ndarray] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    scores: list[np.ndarray] = field(default_factory=list)


class Identifier:
    def __init__(self, folder: Path, encoder: str | None = None, gpus: int = 0, equal_priors: bool = False) -> None:
        """`encoder` says where the model's encoder is, if not where it was in training."""
        self._model, self._equal_priors = Model.load(folder), equal_priors
        description = self._model.description
        checkpoint = find_again(description.encoder, encoder, folder)
        from isogloss.encoders.embedder import Embedder
        from isogloss.neural.devices import pick_device

        self._embedder = Embedder(checkpoint, description.views, "auto", pick_device(gpus))

    def identify(self, paths: Iterable[Path]) -> Iterator[dict[str, float] | str]:
        """For each file in turn, the probability of each variety, or the reason why there is none."""
        pages = self._embedder.stream(page for path in paths for page in self._pages(path))
        for file, file_pages in itertools.groupby(pages, lambda page: page[0]):
            file.scores = [
                self._model.scores(snippet.vectors.__getitem__) for _, snippets in file_pages for snippet in snippets
            ]
            yield file.failure or self._decide(file)

    def _pages(self, path: Path) -> Iterator[tuple[_File, list[np.ndarray]]]:
        file = _File()
        try:
            snippets = cut_snippets(whole_file(path), self._model.description.snippet_seconds)
            with SegmentReader() as reader:
                for page in itertools.batched(snippets, _SNIPPETS_AT_ONCE, strict=False):
                    clips = [reader.read(snippet) for snippet in page]
                    file.levels += map(frame_levels, clips)
                    file.seconds += [len(clip) / SAMPLE_RATE for clip in clips]
                    yield file, clips
        except AudioError as error:
            file.failure = str(error)
            yield file, []

    def _decide(self, file: _File) -> dict[str, float] | str:
        spoken = np.array(speech_fractions(file.levels)) >= self._model.description.min_speech
        if not spoken.any():
            return "it holds no speech"
        return self._model.probabilities(
            np.array(file.scores)[spoken], np.array(file.seconds)[spoken], self._equal_priors
        )
