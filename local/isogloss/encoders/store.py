"""Reading the folder that `isogloss embed` or `quinphones` wrote."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NotRequired, TypedDict

import numpy as np

from isogloss.data.arks import read_ark
from isogloss.data.datadir import DataDir
from isogloss.data.tables import Table, read_table
from isogloss.encoders.checkpoint import EncoderDescription
from isogloss.encoders.views import View
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_record

WHOLE_UTTERANCES = "utterances"
"""Where the tables of the clips lie, if these are not snippets."""
CLEANED = "cleaned"
"""A store within the store, of the speech without its pauses, level, colour and bandwidth."""


class StoreDescription(TypedDict):
    encoder: EncoderDescription
    views: list[tuple[int, str]]
    precisions: list[str]
    snippet_seconds: NotRequired[float]
    band: NotRequired[tuple[float, float]]
    """The frequencies that cleaned speech kept."""
    usual_view: NotRequired[tuple[int, str]]


@dataclass
class Store:
    folder: Path

    @cached_property
    def description(self) -> StoreDescription:
        if not (path := self.folder / "embeddings.json").exists():
            raise IsoglossError(f"{self.folder} holds no embeddings.json. Give a folder that `isogloss embed` wrote.")
        return read_record(path, StoreDescription)

    @cached_property
    def snippets(self) -> DataDir:
        for folder in (self.folder / WHOLE_UTTERANCES, self.folder):
            if (folder / "utt2uniq").exists():
                return DataDir.read(folder)
        raise IsoglossError(f"{self.folder} does not list its clips. Make it again with `isogloss embed`.")

    @cached_property
    def dropped(self) -> Table:
        """Why it lacks some utterances."""
        return read_table(path) if (path := self.folder / "dropped").exists() else {}

    @property
    def holds_recorded(self) -> bool:
        return (self.folder / "embeddings.json").exists()

    @property
    def cleanest(self) -> Store:
        """That of the cleaned speech, where there is one."""
        return Store(self.folder / CLEANED) if (self.folder / CLEANED / "embeddings.json").exists() else self

    @property
    def views(self) -> list[View]:
        return [View(*view) for view in self.description["views"]]

    def vectors(self, view: View) -> np.ndarray:
        """One row a snippet, in key order."""
        path = self.folder / f"{view}.ark"
        entries = dict(read_ark(path))
        if list(entries) != self.snippets.utterances or len({row.shape for row in entries.values()}) > 1:
            raise IsoglossError(f"{path} does not match the snippets beside it. Embed them again, with --stage 2.")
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
