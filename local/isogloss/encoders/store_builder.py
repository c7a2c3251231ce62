"""`isogloss embed`: the vectors of a data dir's utterances, or of their snippets."""

import statistics
from pathlib import Path

from isogloss.audio.segments import known_segments
from isogloss.audio.snippets import snippet_dir
from isogloss.audio.speech import speech_fractions
from isogloss.audio.utterances import load_utterances
from isogloss.data.datadir import Key
from isogloss.data.dropped import record_dropped
from isogloss.data.tables import invert
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.extraction import Extraction
from isogloss.encoders.settings import LONGEST_CLIP_SECONDS, EmbedSettings
from isogloss.encoders.store import WHOLE_UTTERANCES
from isogloss.encoders.views import views_of


class StoreBuilder:
    def __init__(
        self, data: Path, copies: Path | None, settings: EmbedSettings, cut: bool, scratch: Path, earlier: Path | None
    ) -> None:
        self._settings, self._cut, checkpoint = settings, cut, find_checkpoint(settings.encoder)
        views = views_of(checkpoint, settings.layers, settings.pooling)
        tables, segments, self._dropped = load_utterances(data, copies, trust_durations=cut)
        for utterance in [u for u, one in segments.items() if cut and one.seconds < settings.shortest_seconds]:
            seconds = segments.pop(utterance).seconds
            self._dropped[utterance] = f"too short: {seconds:.2f} s, under embed.shortest_seconds"
        self._clips = snippet_dir(tables, segments, settings.snippet_seconds if cut else None)
        self._segments = known_segments(self._clips, copies) if cut else segments
        self.extraction = Extraction(self._segments, checkpoint, views, settings.precision, scratch, earlier)

    def refuse_if_too_few(self, folder: Path) -> None:
        """Before the slow part."""
        total = len(self._dropped) + len(self._segments)
        record_dropped(folder / "dropped", self._dropped, total, self._settings.max_failed, warn=False)

    def write(self, folder: Path, home: Path) -> None:
        """Once every shard is computed. The store holds no labels, so relabelling a corpus leaves it current."""
        typical = min(statistics.median(one.seconds for one in self._segments.values()), LONGEST_CLIP_SECONDS)
        seconds = self._settings.snippet_seconds if self._cut else typical
        extracted = self.extraction.write_arks(folder, home, snippet_seconds=seconds)
        dropped = self._dropped | extracted.dropped
        record_dropped(folder / "dropped", dropped, len(dropped) + len(extracted.levels), self._settings.max_failed)
        clips = self._clips.subset(extracted.levels)
        clips.tables["utt2speech"] = {
            name: f"{fraction:.3f}"
            for names in invert(clips.owners(Key.RECORDING)).values()
            for name, fraction in zip(names, speech_fractions([extracted.levels[n] for n in names]), strict=True)
        }
        clips.write(folder if self._cut else folder / WHOLE_UTTERANCES)
