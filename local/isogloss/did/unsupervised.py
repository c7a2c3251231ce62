"""Stage 11: the models that learn from audio alone, and the features that they give every utterance."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from isogloss.data.arks import ark_writer
from isogloss.did.features.store import FeatureStore
from isogloss.did.frames import Frames
from isogloss.did.settings import BottleneckSettings, FhvaeSettings, IvectorSettings
from isogloss.runtime.machine import Hardware


@dataclass
class Unsupervised:
    store: FeatureStore
    scratch: Path
    home: Path

    @property
    def _model(self) -> Path:
        return self.scratch / "model"

    def train_fhvae(self, settings: FhvaeSettings, seed: int, hardware: Hardware) -> None:
        from isogloss.did.fhvae.training import train_fhvae

        frames = Frames(self.store.matrices("fhvae_fbank"))
        train_fhvae(frames, self.store.unlabelled, settings, self.scratch / "epochs", self._model, seed, hardware)

    def extract_latents(self, gpus: int, job: int, jobs: int) -> None:
        from isogloss.did.fhvae.latents import Latents
        from isogloss.neural.devices import pick_device

        self._extract("fhvae_fbank", Latents(self._model, pick_device(gpus, job)), job, jobs)

    def train_bottleneck(self, settings: BottleneckSettings, seed: int, hardware: Hardware) -> None:
        from isogloss.did.systems.bottleneck_training import train_bottleneck

        frames = Frames(self.store.matrices("mfcc_cmvn"))
        train_bottleneck(frames, self.store.unlabelled, settings, self.scratch / "epochs", self._model, seed, hardware)

    def extract_bottleneck(self, gpus: int, job: int, jobs: int) -> None:
        from isogloss.did.systems.bottleneck import Bottleneck
        from isogloss.neural.devices import pick_device

        network = Bottleneck.load(self._model).to(pick_device(gpus, job))
        self._extract("mfcc_cmvn", lambda frames: {"ubnf": network.features(frames)}, job, jobs)

    def gather(self, out: Path) -> None:
        shutil.copytree(self._model, out / "model")
        self.store.shards(self.scratch, self.home).gather(out)

    def make_ivectors(self, settings: IvectorSettings, out: Path) -> None:
        from isogloss.data.tables import write_table
        from isogloss.did.systems.ivectors import extract, train_extractor

        mfcc = self.store.matrices("mfcc_cmvn")
        train_extractor(mfcc, self.store.unlabelled, settings, self.scratch, out / "model")
        originals = {key: place for key, place in mfcc.places.items() if self.store.originals[key] == key}
        write_table(self.scratch / "originals.scp", originals)
        with ark_writer(out, "ivectors", self.home) as add:
            for key, vector in extract(out / "model", self.scratch / "originals.scp", self.scratch).items():
                add(key, vector)

    def _extract(
        self, source: str, transform: Callable[[np.ndarray], dict[str, np.ndarray]], job: int, jobs: int
    ) -> None:
        from isogloss.neural.cores import on_cores

        matrices = self.store.matrices(source)

        def outcomes(keys: list[str]) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
            return ((key, transform(matrices.rows(key))) for key in keys)

        self.store.shards(self.scratch, self.home).compute(outcomes, on_cores, "extracting", job, jobs)
