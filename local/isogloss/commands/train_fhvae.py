"""Train the factorized hierarchical VAE on features, without labels.

It trains on all utterances but those of the features' --test. OUT/model is what `isogloss extract` takes.

Example:
  isogloss train-fhvae dump/features exp/fhvae --set fhvae.epochs=20
"""

from pathlib import Path

from isogloss.did.fhvae.settings import FhvaeSettings
from isogloss.steps.arguments import GPUS, path
from isogloss.steps.step import Step


class TrainFhvae(Step):
    features = path("a folder of `isogloss features`, with fhvae_fbank")
    out = path("gets model/")
    ngpu, trains_across_nodes = GPUS, True

    def declare(self) -> None:
        self.name, self.settings = "fhvae", self.setting("fhvae", FhvaeSettings)
        self.seed = self.take_seed()
        self.inputs.tables("features", self.features, "unlabelled")
        self.inputs.archive("features", self.features / "fhvae_fbank.scp")

    def write(self, staging: Path) -> None:
        from isogloss.did.features.store import FeatureStore
        from isogloss.did.fhvae.training import train_fhvae
        from isogloss.did.frames import Frames

        store, epochs = FeatureStore(self.features), self.output.scratch / "epochs"
        frames = Frames(store.matrices("fhvae_fbank"))
        train_fhvae(frames, store.unlabelled, self.settings, epochs, staging / "model", self.seed, self.hardware)
