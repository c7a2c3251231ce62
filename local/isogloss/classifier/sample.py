"""The snippets under analysis, with their labels as whole numbers."""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from isogloss.data.datadir import DataDir, Key
from isogloss.data.splits import independent_units
from isogloss.encoders.store import Store
from isogloss.errors import IsoglossError


class Labels(NamedTuple):
    names: list[str]
    codes: np.ndarray
    """Each snippet's place in `names`."""

    @classmethod
    def of(cls, values: Any) -> Labels:
        names, codes = np.unique(values, return_inverse=True)
        return cls(names.tolist(), codes)

    @property
    def values(self) -> np.ndarray:
        return np.asarray(self.names)[self.codes]


@dataclass(frozen=True)
class Sample:
    rows: np.ndarray
    """Each snippet's row in the store."""
    snippets: np.ndarray
    utterances: np.ndarray
    seconds: np.ndarray
    speech: np.ndarray
    """The share of each snippet that is speech."""
    weights: np.ndarray
    """How much each counts in training."""
    variety: Labels
    speaker: Labels
    recording: Labels
    unit: Labels
    """Speakers, joined where they share a recording or a voice. No unit is on both sides of a fold."""
    group_of: dict[str, str]

    @classmethod
    def load(cls, data: DataDir, store: Store) -> Sample:
        """The store's snippets of the utterances in `data`."""
        snippets = store.snippets
        stored = snippets.utterances
        rows = [row for row, name in enumerate(stored) if snippets["utt2uniq"][name] in data["utt2spk"]]
        if not (names := [stored[row] for row in rows]) and not store.dropped.keys() & data["utt2spk"].keys():
            raise IsoglossError(f"{store.folder} holds no utterance of the data dir. Give its own embeddings.")
        utterances = [snippets["utt2uniq"][name] for name in names]
        owners = (data["utt2lang"], data["utt2spk"], data.owners(Key.RECORDING), independent_units(data))
        variety, speaker, recording, unit = (Labels.of([owner[name] for name in utterances]) for owner in owners)
        seconds = np.array([(segment.end or 0) - segment.start for segment in map(snippets.segment, names)])
        if "utt2dur" in snippets:
            seconds = np.array([float(snippets["utt2dur"][name]) for name in names])
        speech = np.array([float(snippets["utt2speech"][name]) for name in names])
        groups = data.tables.get("lang2group", {})
        ids = np.array(rows, int), np.array(names), np.array(utterances)
        return cls(*ids, seconds, speech, np.ones(len(rows)), variety, speaker, recording, unit, groups)

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, keep: np.ndarray) -> Sample:
        """Labels that no longer occur are forgotten."""
        changes: dict[str, Any] = {}
        for name, column in ((field.name, getattr(self, field.name)) for field in fields(self)):
            if isinstance(column, Labels):
                changes[name] = Labels.of(column.values[keep])
            elif isinstance(column, np.ndarray):
                changes[name] = column[keep]
        return replace(self, **changes)

    @property
    def group(self) -> Labels | None:
        """None unless lang2group gives two groups or more, and one of them holds several varieties."""
        groups = Labels.of([self.group_of.get(name, name) for name in self.variety.names])
        is_grouping = 1 < len(groups.names) < len(self.variety.names)
        return Labels(groups.names, groups.codes[self.variety.codes]) if is_grouping else None


def cells(*labels: Labels) -> tuple[np.ndarray, np.ndarray]:
    """The combinations of labels that occur: the first snippet of each, and each snippet's combination."""
    combined = np.stack([label.codes for label in labels], axis=1)
    _, first, cell = np.unique(combined, axis=0, return_index=True, return_inverse=True)
    return first, cell


def cell_means(values: np.ndarray, cell: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[cells, columns] from [snippets, columns]."""
    sums = np.zeros((cell.max() + 1, values.shape[1]))
    np.add.at(sums, cell, values * weights[:, None])
    return sums / np.bincount(cell, weights)[:, None]
