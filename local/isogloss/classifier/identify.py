"""Applying a saved model to new audio."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from isogloss.audio.cleaning import Band
from isogloss.audio.recording import SAMPLE_RATE
from isogloss.audio.segments import AudioSegment, SegmentReader
from isogloss.audio.snippets import cleaned_snippets, cut_snippets
from isogloss.audio.sound import Passage, measure, passages_of
from isogloss.audio.speech import frame_levels, speech_fractions
from isogloss.classifier.answers import NO_SPEECH, SHORTEST_SPEECH_SECONDS, Answer, Evidence
from isogloss.classifier.model import Model
from isogloss.confounds.results import WORDING
from isogloss.encoders.checkpoint import find_again
from isogloss.errors import AudioError

_SNIPPETS_AT_ONCE = 8
_STRANGE = "it is unlike any speech that the model was trained on: another language, say, or a very different recorder"


@dataclass(eq=False)
class _Heard:
    failure: str | None = None
    levels: list[np.ndarray] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)


class Identifier:
    def __init__(self, folder: Path, encoder: str | None = None, gpus: int = 0, equal_priors: bool = False) -> None:
        """`encoder` says where the model's encoder is, if not where it was in training."""
        self._model, self._equal_priors = Model.load(folder), equal_priors
        self._about = about = self._model.description
        checkpoint = find_again(about.encoder, encoder, folder)
        from isogloss.encoders.embedder import Embedder
        from isogloss.neural.devices import pick_device

        views = sorted({*about.views, *([about.novelty.view] if about.novelty else [])})
        self._embedder = Embedder(checkpoint, views, "auto", pick_device(gpus))

    def weigh(self, segments: Iterable[AudioSegment | str]) -> Iterator[list[Evidence] | str]:
        with SegmentReader() as reader:
            pages = self._embedder.stream(page for segment in segments for page in self._pages(segment, reader))
            for heard, its_pages in itertools.groupby(pages, lambda page: page[0]):
                views = [snippet.vectors.__getitem__ for _, snippets in its_pages for snippet in snippets]
                evidence = [
                    Evidence(self._model.scores(vectors), seconds, self._model.strangeness(vectors, seconds))
                    for vectors, seconds in zip(views, heard.seconds, strict=False)
                ]
                if heard.levels:
                    spoken = np.array(speech_fractions(heard.levels)) >= self._about.min_speech
                    evidence = list(itertools.compress(evidence, spoken))
                yield heard.failure or evidence

    def decide(self, evidence: list[Evidence]) -> Answer | str:
        about = self._about
        if not evidence:
            return NO_SPEECH if about.format_version == 1 else Answer.unknown(about.varieties, NO_SPEECH)
        scores, seconds, strangeness = map(np.array, zip(*evidence, strict=True))
        if about.novelty and np.average(strangeness, weights=seconds) > about.novelty.limit:
            return Answer.unknown(about.varieties, _STRANGE)
        if about.confound:
            reason = f"in the model's corpus, the varieties could not be told from {WORDING[about.confound].cause}"
            return Answer.unknown(about.varieties, reason)
        return Answer(self._model.probabilities(scores, seconds, self._equal_priors))

    def _pages(self, segment: AudioSegment | str, reader: SegmentReader) -> Iterator[tuple[_Heard, list[np.ndarray]]]:
        heard = _Heard(segment if isinstance(segment, str) else None)
        try:
            snippets = () if isinstance(segment, str) else self._snippets(segment, reader)
            for page in itertools.batched(snippets, _SNIPPETS_AT_ONCE, strict=False):
                clips = [reader.read(snippet) for snippet in page]
                heard.levels += () if self._about.band else map(frame_levels, clips)
                heard.seconds += [len(clip) / SAMPLE_RATE for clip in clips]
                yield heard, clips
        except AudioError as error:
            heard.failure = str(error)
        yield heard, []

    def _snippets(self, segment: AudioSegment, reader: SegmentReader) -> Iterator[AudioSegment]:
        about = self._about
        if about.format_version == 1:
            yield from cut_snippets(segment, about.snippet_seconds)
            return
        for passage in (Passage(part, measure(reader.read(part))) for part in passages_of(segment)):
            if passage.sound.speech_samples < SHORTEST_SPEECH_SECONDS * SAMPLE_RATE:
                continue
            if about.band:
                yield from cleaned_snippets(passage, about.snippet_seconds, Band(*about.band))
            else:
                yield from cut_snippets(passage.segment, about.snippet_seconds)
