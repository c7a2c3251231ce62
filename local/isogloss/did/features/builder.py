"""`isogloss features`: the features of every utterance, and of its perturbed copies."""

import itertools
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isogloss.audio.segments import AudioSegment, SegmentReader
from isogloss.audio.utterances import Utterances
from isogloss.data.dropped import record_dropped
from isogloss.data.sharded_arks import Outcomes, ShardedArks
from isogloss.data.tables import write_table
from isogloss.did.features.settings import FeatureSettings
from isogloss.did.features.spectra import Features
from isogloss.errors import AudioError, IsoglossError
from isogloss.runtime.jobs import Job
from isogloss.runtime.parallel import parallel_map
from isogloss.runtime.text import write_json

FORMAT_VERSION = 1


class _Copy(NamedTuple):
    utterance: str
    segment: AudioSegment
    volume: float


class FeatureBuilder:
    def __init__(
        self,
        sets: Sequence[Utterances],
        test: Collection[str],
        settings: FeatureSettings,
        kinds: Collection[str],
        scratch: Path,
        home: Path,
    ) -> None:
        """The utterances of `test` get no perturbed copies, and no unsupervised model trains on them."""
        self._settings, self._kinds, self._test = settings, kinds, set(test)
        self._unreadable = {name: reason for part in sets for name, reason in part.dropped.items()}
        segments: dict[str, AudioSegment] = {}
        for name, segment in (entry for part in sets for entry in part.segments.items()):
            if segments.setdefault(name, segment) != segment:
                raise IsoglossError(f"two data dirs have an utterance named {name}. Rename one.")
        perturbed = set(itertools.product(settings.speeds, settings.volumes)) - {(1, 1)}
        self._copies = {}
        for utterance, segment in sorted(segments.items(), key=lambda item: item[1][:2]):
            self._copies[utterance] = _Copy(utterance, segment, 1)
            for speed, volume in sorted(perturbed) * (utterance not in self._test):
                name = f"sp{speed:g}-vol{volume:g}-{utterance}"
                self._copies[name] = _Copy(utterance, segment._replace(speed=speed), volume)
        self._arks = ShardedArks({name: copy.segment.seconds for name, copy in self._copies.items()}, scratch, home)

    def compute(self, job: Job) -> None:
        outcomes = partial(self._outcomes, Features(self._settings, self._kinds))
        self._arks.compute(outcomes, parallel_map, "computing features", job)

    def write(self, out: Path) -> None:
        """Once every shard is computed. The store holds no labels, so relabelling a corpus leaves it current."""
        dropped = self._arks.gather(out) | self._unreadable
        record_dropped(out / "dropped", dropped, len(self._copies) + len(self._unreadable), self._settings.max_failed)
        kept = {name: copy.utterance for name, copy in self._copies.items() if name not in dropped}
        write_table(out / "utt2uniq", kept)
        write_table(out / "unlabelled", {name: "" for name in kept if kept[name] == name and name not in self._test})
        write_json(out / "features.json", {"format_version": FORMAT_VERSION, "settings": self._settings.model_dump()})

    def _outcomes(self, features: Callable[[np.ndarray], dict[str, np.ndarray]], names: list[str]) -> Outcomes:
        with SegmentReader() as reader:
            for name in names:
                _, segment, volume = self._copies[name]
                try:
                    samples = reader.read(segment)
                    yield name, features(samples if volume == 1 else (samples * volume).clip(-1, 1))
                except AudioError as error:
                    yield name, str(error)
