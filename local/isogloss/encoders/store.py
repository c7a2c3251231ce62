"""Stage 2's output: the embeddings of a corpus's snippets."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from isogloss.audio.segments import known_segments
from isogloss.audio.snippets import snippet_dir
from isogloss.audio.speech import speech_fractions
from isogloss.data.arks import read_ark
from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir, Key
from isogloss.data.dropped import record_dropped
from isogloss.data.tables import invert
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.extraction import Extraction
from isogloss.encoders.settings import EmbedSettings
from isogloss.encoders.views import View, views_of
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_json


class StoreBuilder:
    def __init__(self, data_dir: Path, settings: EmbedSettings, scratch: Path, earlier: Path | None = None) -> None:
        self._settings, checkpoint = settings, find_checkpoint(settings.encoder)
        views = views_of(checkpoint, settings.layers, settings.pooling)
        data = load_data_dir(data_dir, needed=("wav.scp", "utt2spk", "utt2dur"))
        segments = known_segments(data)
        self._too_short = {
            utterance: f"too short: {segments.pop(utterance).seconds:.2f} s, under embed.shortest_seconds"
            for utterance in data.utterances
            if segments[utterance].seconds < settings.shortest_seconds
        }
        self._snippets = snippet_dir(data, segments, settings.snippet_seconds)
        self.extraction = Extraction(
            known_segments(self._snippets), checkpoint, views, settings.precision, scratch, earlier
        )

    def write(self, folder: Path, home: Path) -> None:
        """Once every chunk is computed. The store holds no labels, so relabelling a corpus leaves it current."""
        extracted = self.extraction.write_arks(folder, home, snippet_seconds=self._settings.snippet_seconds)
        dropped = self._too_short | extracted.dropped
        record_dropped(folder / "dropped", dropped, len(dropped) + len(extracted.levels), self._settings.max_failed)
        snippets = self._snippets.subset(extracted.levels)
        snippets.tables["utt2speech"] = {
            name: f"{fraction:.3f}"
            for own in invert(snippets.owners(Key.RECORDING)).values()
            for name, fraction in zip(own, speech_fractions([extracted.levels[name] for name in own]), strict=True)
        }
        snippets.write(folder)


@dataclass
class Store:
    folder: Path

    @cached_property
    def description(self) -> dict[str, Any]:
        return read_json(self.folder / "embeddings.json")

    @cached_property
    def snippets(self) -> DataDir:
        return DataDir.read(self.folder)

    @property
    def views(self) -> list[View]:
        return [View(*view) for view in self.description["views"]]

    def vectors(self, view: View) -> np.ndarray:
        """One row a snippet, in key order."""
        path = self.folder / f"{view}.ark"
        entries = dict(read_ark(path))
        if list(entries) != self.snippets.utterances or len({row.shape for row in entries.values()}) > 1:
            raise IsoglossError(f"{path} does not match the snippets beside it. Run again with --stage 2.")
        return np.stack(list(entries.values()))


@dataclass
class PatchedStore(Store):
    """A store in which some utterances are replaced by their snippets in another."""

    patch: Store
    replaced: set[str]

    @cached_property
    def snippets(self) -> DataDir:
        kept = self._base.snippets.subset(
            n for n, u in self._base.snippets["utt2uniq"].items() if u not in self.replaced
        )
        return DataDir({name: table | self.patch.snippets[name] for name, table in kept.tables.items()})

    def vectors(self, view: View) -> np.ndarray:
        rows = {
            n: row
            for one in (self._base, self.patch)
            for n, row in zip(one.snippets.utterances, one.vectors(view), strict=True)
        }
        return np.stack([rows[name] for name in self.snippets.utterances])

    @cached_property
    def _base(self) -> Store:
        return Store(self.folder)
