"""Cutting aligned utterances into chunks of five phones, and embedding each on its own."""

import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from isogloss.data.checks import load_data_dir
from isogloss.data.ctm import Mark, read_ctm
from isogloss.data.datadir import DataDir, Segment
from isogloss.data.dropped import record_dropped
from isogloss.data.stretches import Stretch, known_stretches, too_short
from isogloss.data.tables import invert, write_table
from isogloss.data.text import write_json
from isogloss.encoders.checkpoint import Checkpoint, find_checkpoint
from isogloss.encoders.extraction import Extraction
from isogloss.encoders.views import View, views_of
from isogloss.errors import IsoglossError
from isogloss.probe.settings import QuinphoneSettings

# A longer gap between two phones is a pause, which no chunk spans.
_LONGEST_GAP = 0.15
_MAPPED_PER_VARIETY, _MAPPED_SECONDS = 100, 5.0


def chunks_of(marks: Sequence[Mark], size: int) -> Iterator[Sequence[Mark]]:
    """Without overlap. What is left over before a pause is not used."""
    pauses = [
        n for n, (one, following) in enumerate(itertools.pairwise(marks), 1) if following.start - one.end > _LONGEST_GAP
    ]
    for first, end in itertools.pairwise([0, *pauses, len(marks)]):
        yield from (marks[start : start + size] for start in range(first, end - size + 1, size))


def chunk_dir(data: DataDir, marks: Mapping[str, Sequence[Mark]], size: int) -> tuple[DataDir, dict[str, str]]:
    """A data dir of chunks, and the reason of each chunk or utterance that is not in it."""
    tables: dict[str, dict[str, str]] = {name: {} for name in ("segments", "phones", "utt2uniq")}
    skipped = {}
    for utterance, own in marks.items():
        recording, offset, _, channel = data.segment(utterance)
        if not (chunks := list(chunks_of(own, size))):
            skipped[utterance] = f"it has no {size} phones in a row"
        for number, chunk in enumerate(chunks):
            name, start, end = f"{utterance}-{number:04d}", offset + chunk[0].start, offset + chunk[-1].end
            if reason := too_short(end - start):
                skipped[name] = reason
                continue
            tables["segments"][name], tables["utt2uniq"][name] = str(Segment(recording, start, end, channel)), utterance
            tables["phones"][name] = " ".join(mark.token for mark in chunk)
    if not tables["segments"]:
        raise IsoglossError(f"no utterance has {size} phones in a row. Lower quinphones.phones.")
    chunked = DataDir(tables | {"wav.scp": data["wav.scp"]})
    return chunked.subset(chunked.utterances), skipped


class _Pass(NamedTuple):
    checkpoint: Checkpoint
    views: list[View]
    extraction: Extraction


class QuinphoneEmbedding:
    """The chunks, and a sample of whole utterances for each encoder of the t-SNE figure."""

    def __init__(self, data_dir: Path, ctm: Path, settings: QuinphoneSettings, scratch: Path) -> None:
        data, self._settings = load_data_dir(data_dir, needed=("wav.scp", "utt2lang", "utt2dur")), settings
        self._chunks, self._skipped = chunk_dir(data, read_ctm(ctm), settings.phones)
        self._passes = {
            ".": _pass(settings.encoder, settings.layers, known_stretches(self._chunks), scratch / "chunks")
        }
        whole = known_stretches(data)
        sample = {
            u: whole[u]._replace(end=min(whole[u].end, whole[u].start + _MAPPED_SECONDS))
            for u in mapped_utterances(data)
        }
        for number, name in enumerate(settings.map_encoders, start=1):
            self._passes[f"map{number}"] = _pass(name, None, sample, scratch / f"map{number}")

    def compute(self, gpus: int, job: int = 1, jobs: int = 1) -> None:
        from isogloss.encoders.embedder import Embedder
        from isogloss.encoders.loading import pick_device

        for checkpoint, views, extraction in self._passes.values():
            extraction.compute(Embedder(checkpoint, views, self._settings.precision, pick_device(gpus, job)), job, jobs)

    def write(self, folder: Path, home: Path) -> None:
        """Once all is computed. The probe finds the chunks' labels through utt2uniq."""
        for place, (checkpoint, views, extraction) in self._passes.items():
            (folder / place).mkdir(exist_ok=True)
            extracted = extraction.write_arks(views, folder / place, home / place)
            total = len(extracted.dropped) + len(extracted.levels)
            record_dropped(folder / place / "dropped", extracted.dropped, total, self._settings.max_failed)
            about = extracted.description(checkpoint, views) | {"usual_view": usual_view(checkpoint)}
            write_json(folder / place / "embeddings.json", about)
            if place == ".":
                self._chunks.subset(extracted.levels).write(folder)
        write_table(folder / "skipped", self._skipped)


def mapped_utterances(data: DataDir) -> list[str]:
    by_variety = invert(data["utt2lang"]).values()
    return [u for own in by_variety for u in random.Random(0).sample(own, min(len(own), _MAPPED_PER_VARIETY))]


def usual_view(checkpoint: Checkpoint) -> View:
    """Fixed beforehand, since the best layer's score would flatter."""
    return View(checkpoint.depth, "lid") if checkpoint.has_own_embedding else View(checkpoint.depth * 2 // 3, "mean")


def _pass(name: str, layers: Sequence[int | str] | None, stretches: Mapping[str, Stretch], scratch: Path) -> _Pass:
    checkpoint = find_checkpoint(name)
    views = {usual_view(checkpoint), *(views_of(checkpoint, layers, ["mean"]) if layers else [])}
    return _Pass(checkpoint, sorted(views), Extraction(stretches, scratch))
