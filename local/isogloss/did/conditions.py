"""Whose labels each system may use. data/train is the source domain; data/dev and data/test are the target."""

import math
import random
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir
from isogloss.data.repair import combine
from isogloss.data.splits import independent_units
from isogloss.data.tables import Table, invert
from isogloss.did.settings import DidSettings

POOR, RICH = "poor", "rich"
# With so many held-out target speakers of each variety, the source domain is not needed for choices.
_ENOUGH_IN_TARGET = 5
_FEWEST_TO_HOLD_OUT = 3


def whole_corpus(data: Path) -> DataDir:
    """data/all, or else its parts joined."""
    if (data / "all").exists():
        return load_data_dir(data / "all", ("utt2spk", "utt2lang"))
    parts = filter(Path.exists, (data / name for name in ("train", "dev", "test")))
    return combine({path: load_data_dir(path, ("utt2spk", "utt2lang")) for path in parts})[0]


class Condition(NamedTuple):
    name: str
    source: list[str]
    target: list[str]
    held_out: list[str]

    @property
    def training(self) -> list[str]:
        return self.source + self.target


class _Domain:
    """A labelled set's speakers by variety, in a random order: first the held-out ones, then the rest."""

    def __init__(self, folder: Path, held_out: float, seed: int, varieties: list[str] | None = None) -> None:
        data = load_data_dir(folder, ("utt2spk", "utt2lang"))
        self.labels = {u: label for u, label in data["utt2lang"].items() if varieties is None or label in varieties}
        self.unit_of = independent_units(data.subset(self.labels)) if self.labels else {}
        first_variety = {self.unit_of[u]: self.labels[u] for u in sorted(self.labels, reverse=True)}
        self.held_out: list[list[str]] = []
        self._rest = []
        for units in invert(first_variety).values():
            random.Random(seed).shuffle(units)
            count = min(max(round(held_out * len(units)), len(units) >= _FEWEST_TO_HOLD_OUT), len(units) - 1)
            self.held_out.append(units[:count])
            self._rest.append(units[count:])

    def share(self, share: float) -> list[str]:
        """Smaller shares lie within larger ones."""
        return self.of([units[: math.ceil(share * len(units))] for units in self._rest])

    def of(self, by_variety: list[list[str]]) -> list[str]:
        chosen = {unit for units in by_variety for unit in units}
        return sorted(utterance for utterance, unit in self.unit_of.items() if unit in chosen)


class Conditions:
    """The labels of data/test are never read, and those of data/dev do not reach the poor condition."""

    def __init__(self, data: Path, settings: DidSettings, seed: int) -> None:
        source = _Domain(data / "train", settings.held_out, seed)
        poor = Condition(POOR, source.share(1), [], [])
        self.varieties = sorted({source.labels[utterance] for utterance in poor.source})
        poor = poor._replace(held_out=[u for u in source.of(source.held_out) if source.labels[u] in self.varieties])
        self.label_of: Table = dict(source.labels)
        self.unit_of: Table = dict(source.unit_of)
        self.main = [poor]
        self.curves = {"mismatched": [poor._replace(source=source.share(s)) for s in sorted(settings.curves.shares)]}
        target = _Domain(data / "dev", settings.held_out, seed, self.varieties) if (data / "dev").exists() else None
        if target and target.labels:
            self.label_of |= target.labels
            self.unit_of |= target.unit_of
            held_out = target.of(target.held_out)
            speakers = [self.speakers([u for u in held_out if self.label_of[u] == name]) for name in self.varieties]
            held_out += poor.held_out if min(speakers) < _ENOUGH_IN_TARGET else []
            self.main.append(rich := Condition(RICH, poor.source, target.share(1), held_out))
            self.curves["matched"] = [rich._replace(target=target.share(s)) for s in sorted(settings.curves.shares)]
        for kind, points in self.curves.items():
            points[:] = [point._replace(name=f"curves/{kind}{n}") for n, point in enumerate(points, start=1)]
        self.class_of: Mapping[str, int] = {
            utterance: self.varieties.index(label)
            for utterance, label in self.label_of.items()
            if label in self.varieties
        }

    def speakers(self, utterances: list[str]) -> int:
        return len({self.unit_of[utterance] for utterance in utterances})

    @property
    def why_impossible(self) -> str | None:
        if len(self.varieties) < 2 or not self.main[0].held_out:
            return f"data/train needs two varieties, and {_FEWEST_TO_HOLD_OUT} speakers of one"
        return None
