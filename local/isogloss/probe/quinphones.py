"""Cutting aligned utterances into chunks of five phones, and embedding each on its own."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from isogloss.audio.segments import known_segments, too_short
from isogloss.audio.utterances import Utterances
from isogloss.data.ctm import Mark, read_ctm
from isogloss.data.datadir import DataDir, Segment
from isogloss.data.dropped import record_dropped
from isogloss.data.tables import write_table
from isogloss.encoders.checkpoint import Checkpoint, find_checkpoint
from isogloss.encoders.extraction import Extraction
from isogloss.encoders.views import View, views_of
from isogloss.errors import IsoglossError
from isogloss.probe.mapped import mapped_utterances
from isogloss.probe.settings import QuinphoneSettings
from isogloss.runtime.jobs import Job

# A longer gap between two phones is a pause, which no chunk spans.
_LONGEST_GAP = 0.15
_MAPPED_SECONDS = 5.0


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
    for utterance, phones in marks.items():
        recording, offset, _, channel = data.segment(utterance)
        if not (chunks := list(chunks_of(phones, size))):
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


class QuinphoneEmbedding:
    """The chunks, and a sample of whole utterances for each encoder of the t-SNE figure."""

    def __init__(
        self, utterances: Utterances, ctm: Path, settings: QuinphoneSettings, scratch: Path, earlier: Path | None = None
    ) -> None:
        (data, whole, unreadable), self._settings = utterances, settings
        marks = {utterance: phones for utterance, phones in read_ctm(ctm).items() if utterance in whole}
        if not marks:
            raise IsoglossError(f"{ctm}:1: no line starts with an utterance of the data dir. Give its own CTM.")
        self._chunks, self._skipped = chunk_dir(data, marks, settings.phones)
        self._skipped |= unreadable
        chunks = known_segments(self._chunks, next(iter(whole.values())).copies)
        sample = {
            u: whole[u]._replace(end=min(whole[u].end, whole[u].start + _MAPPED_SECONDS))
            for u in mapped_utterances(data)
            if u in whole
        }
        self._passes: dict[str, tuple[Extraction, View]] = {}
        for number, name in enumerate([settings.encoder, *settings.map_encoders]):
            place, segments = (f"map{number}", sample) if number else (".", chunks)
            usual = usual_view(checkpoint := find_checkpoint(name))
            views = sorted({usual, *([] if number else views_of(checkpoint, settings.layers, ["mean"]))})
            folders = scratch / str(number), earlier and earlier / place
            self._passes[place] = Extraction(segments, checkpoint, views, settings.precision, *folders), usual

    def compute(self, job: Job) -> None:
        for extraction, _ in self._passes.values():
            extraction.compute(job)

    def write(self, folder: Path, home: Path) -> None:
        """Once all is computed. The probe finds the chunks' labels through utt2uniq."""
        for place, (extraction, usual) in self._passes.items():
            extracted = extraction.write_arks(folder / place, home / place, usual_view=usual)
            total = len(extracted.dropped) + len(extracted.levels)
            record_dropped(folder / place / "dropped", extracted.dropped, total, self._settings.max_failed)
            if place == ".":
                self._chunks.subset(extracted.levels).write(folder)
        write_table(folder / "skipped", self._skipped)


def usual_view(checkpoint: Checkpoint) -> View:
    """Fixed beforehand, since the best layer's score would flatter."""
    return View(checkpoint.depth, "lid") if checkpoint.has_lid_embedding else View(checkpoint.depth * 2 // 3, "mean")
