"""Stage 10's output: the features of every utterance, and of its perturbed copies."""

import itertools
from collections.abc import Callable, Collection
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isogloss.audio.recording import AudioError
from isogloss.audio.segments import AudioSegment, SegmentReader, known_segments
from isogloss.data.arks import Matrices
from isogloss.data.checks import load_data_dir
from isogloss.data.dropped import record_dropped
from isogloss.data.shards import Outcomes, Shards
from isogloss.data.tables import Table, read_keys, read_table, write_table
from isogloss.did.settings import FeatureSettings
from isogloss.runtime.parallel import parallel_map
from isogloss.runtime.text import read_json, write_json

FORMAT_VERSION = 1
FRAMES_A_SECOND = 100


class _Take(NamedTuple):
    utterance: str
    segment: AudioSegment
    volume: float


class FeatureBuilder:
    def __init__(
        self,
        data: Path,
        channel: Path | None,
        settings: FeatureSettings,
        kinds: Collection[str],
        scratch: Path,
        home: Path,
    ) -> None:
        """`channel` is a data dir whose audio replaces that of data/dev and data/test."""
        self._settings, self._kinds = settings, kinds
        segments = known_segments(load_data_dir(data / "train", ("wav.scp", "utt2dur")))
        for folder in [channel] if channel else filter(Path.exists, (data / "dev", data / "test")):
            segments |= known_segments(load_data_dir(folder, ("wav.scp", "utt2dur")))
        self._test = set(read_keys(data / "test" / "utt2spk"))
        perturbed = set(itertools.product(settings.speeds, settings.volumes)) - {(1, 1)}
        self._takes = {}
        for utterance, segment in sorted(segments.items(), key=lambda item: item[1][:2]):
            self._takes[utterance] = _Take(utterance, segment, 1)
            for speed, volume in sorted(perturbed) * (utterance not in self._test):
                name = f"sp{speed:g}-vol{volume:g}-{utterance}"
                self._takes[name] = _Take(utterance, segment._replace(speed=speed), volume)
        self._shards = Shards({name: take.segment.seconds for name, take in self._takes.items()}, scratch, home)

    def compute(self, job: int = 1, jobs: int = 1) -> None:
        from isogloss.did.features.spectra import Features

        outcomes = partial(self._outcomes, Features(self._settings, self._kinds))
        self._shards.compute(outcomes, parallel_map, "computing features", job, jobs)

    def write(self, out: Path) -> None:
        """Once every shard is computed. The store holds no labels, so relabelling a corpus leaves it current."""
        dropped = self._shards.gather(out)
        record_dropped(out / "dropped", dropped, len(self._takes), self._settings.max_failed)
        kept = {name: take.utterance for name, take in self._takes.items() if name not in dropped}
        write_table(out / "utt2uniq", kept)
        write_table(out / "unlabelled", {name: "" for name in kept if kept[name] == name and name not in self._test})
        write_json(out / "features.json", {"format_version": FORMAT_VERSION, "settings": self._settings.model_dump()})

    def _outcomes(self, features: Callable[[np.ndarray], dict[str, np.ndarray]], names: list[str]) -> Outcomes:
        with SegmentReader() as reader:
            for name in names:
                _, segment, volume = self._takes[name]
                try:
                    samples = reader.read(segment)
                    yield name, features(samples if volume == 1 else (samples * volume).clip(-1, 1))
                except AudioError as error:
                    yield name, str(error)


class FeatureStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def settings(self) -> FeatureSettings:
        return FeatureSettings(**read_json(self._folder / "features.json")["settings"])

    @cached_property
    def originals(self) -> Table:
        """The utterance that each entry is, or is a copy of."""
        return read_table(self._folder / "utt2uniq")

    @property
    def unlabelled(self) -> list[str]:
        """What unsupervised models train on: data/train and data/dev, unperturbed."""
        return read_keys(self._folder / "unlabelled")

    def matrices(self, name: str) -> Matrices:
        return Matrices(self._folder / f"{name}.scp")

    def shards(self, scratch: Path, home: Path) -> Shards:
        """For features that are computed from these."""
        vad = self.matrices("vad")
        return Shards({name: vad.length(name) / FRAMES_A_SECOND for name in self.originals}, scratch, home)
