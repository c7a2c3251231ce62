"""`isogloss embed`: the vectors of a data dir's utterances, or of their snippets as recorded and as cleaned."""

import statistics
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from isogloss.audio.segments import AudioSegment
from isogloss.audio.snippets import cleaned_snippets, clip_dir, cut_snippets, numbered
from isogloss.audio.speech import speech_fractions
from isogloss.audio.utterances import load_utterances
from isogloss.data.datadir import DataDir, Key, format_seconds
from isogloss.data.dropped import record_dropped
from isogloss.data.tables import Table, invert, write_table
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.extraction import Extraction
from isogloss.encoders.settings import LONGEST_CLIP_SECONDS, EmbedSettings
from isogloss.encoders.store import CLEANED, WHOLE_UTTERANCES
from isogloss.encoders.views import views_of
from isogloss.runtime.jobs import Job


class _Part(NamedTuple):
    clips: DataDir
    segments: dict[str, AudioSegment]
    extraction: Extraction


class StoreBuilder:
    def __init__(
        self, data: Path, copies: Path | None, settings: EmbedSettings, cut: bool, scratch: Path, earlier: Path | None
    ) -> None:
        self._data, self._settings, self._cut, self._scratch, self._earlier = data, settings, cut, scratch, earlier
        self._checkpoint = find_checkpoint(settings.encoder)
        self._views = views_of(self._checkpoint, settings.layers, settings.pooling)
        self._tables, self._segments, self._dropped = load_utterances(data, copies, trust_durations=cut)
        for utterance in [u for u, one in self._segments.items() if cut and one.seconds < settings.shortest_seconds]:
            seconds = self._segments.pop(utterance).seconds
            self._dropped[utterance] = f"too short: {seconds:.2f} s, under embed.shortest_seconds"
        self._parts: dict[str, _Part] = {}

    def refuse_if_too_few(self, folder: Path) -> None:
        """Before the slow part."""
        total = len(self._dropped) + len(self._segments)
        record_dropped(folder / "dropped", self._dropped, total, self._settings.max_failed, warn=False)

    def add_recorded(self) -> None:
        if self._cut:
            seconds = self._settings.snippet_seconds
            self._add("", numbered({u: cut_snippets(one, seconds) for u, one in self._segments.items()}))
        else:
            self._add("", {utterance: (utterance, one) for utterance, one in self._segments.items()})

    def add_cleaned(self) -> None:
        from isogloss.audio.sound import passages_of
        from isogloss.audio.sounds import common_band, kept_band, sounds_of

        sounds, seconds = sounds_of(self._segments, self._data), self._settings.snippet_seconds
        self._band = kept_band(self._data) or common_band(sounds, self._tables.owners(Key.VARIETY))
        snippets = {
            utterance: [one for passage in passages for one in cleaned_snippets(passage, seconds, self._band)]
            for utterance, passages in sounds.items()
        }
        self._unheard = {utterance: "no speech was found in it" for utterance, some in snippets.items() if not some}
        for utterance, passages in sounds.items():
            if len(passages) < len(passages_of(self._segments[utterance])):
                self._unheard[utterance] = f"{'part of ' * bool(passages)}its audio cannot be read"
        self._add(CLEANED, numbered(snippets))

    def compute(self, job: Job) -> None:
        embedder = None
        for part in self._parts.values():
            embedder = part.extraction.compute(job, embedder)

    def write(self, folder: Path, home: Path) -> None:
        """Once every shard is computed. The store holds no labels, so relabelling a corpus leaves it current."""
        if part := self._parts.get(""):
            self._write_recorded(part, folder, home)
        else:
            write_table(folder / "dropped", self._dropped)
        if part := self._parts.get(CLEANED):
            self._write_cleaned(part, folder / CLEANED, home / CLEANED)

    def _add(self, name: str, clips: Mapping[str, tuple[str, AudioSegment]]) -> None:
        segments = {key: segment for key, (_, segment) in clips.items()}
        folders = self._scratch / name, self._earlier and self._earlier / name
        extraction = Extraction(segments, self._checkpoint, self._views, self._settings.precision, *folders)
        self._parts[name] = _Part(clip_dir(self._tables, clips), segments, extraction)

    def _write_recorded(self, part: _Part, folder: Path, home: Path) -> None:
        typical = min(statistics.median(one.seconds for one in part.segments.values()), LONGEST_CLIP_SECONDS)
        seconds = self._settings.snippet_seconds if self._cut else typical
        extracted = part.extraction.write_arks(folder, home, snippet_seconds=seconds)
        dropped: Table = self._dropped | extracted.dropped
        record_dropped(folder / "dropped", dropped, len(dropped) + len(extracted.levels), self._settings.max_failed)
        clips = part.clips.subset(extracted.levels)
        clips.tables["utt2speech"] = {
            name: f"{fraction:.3f}"
            for names in invert(clips.owners(Key.RECORDING)).values()
            for name, fraction in zip(names, speech_fractions([extracted.levels[n] for n in names]), strict=True)
        }
        clips.write(folder if self._cut else folder / WHOLE_UTTERANCES)

    def _write_cleaned(self, part: _Part, folder: Path, home: Path) -> None:
        described = {"snippet_seconds": self._settings.snippet_seconds, "band": self._band}
        extracted = part.extraction.write_arks(folder, home, **described)
        write_table(folder / "dropped", self._unheard | extracted.dropped)
        clips = part.clips.subset(extracted.levels)
        clips.tables["utt2speech"] = dict.fromkeys(extracted.levels, "1")
        clips.tables["utt2dur"] = {name: format_seconds(part.segments[name].seconds) for name in extracted.levels}
        clips.write(folder)
