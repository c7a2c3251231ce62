"""Train the network that gives unsupervised bottleneck features.

It trains on all utterances but those of the features' --test. OUT/model is what `isogloss extract` takes.

Example:
  isogloss train-bottleneck dump/features exp/bottleneck --set bottleneck.components=256
"""

from pathlib import Path

from isogloss.did.bottleneck.settings import BottleneckSettings
from isogloss.steps.arguments import GPUS, path
from isogloss.steps.step import Step


class TrainBottleneck(Step):
    features = path("a folder of `isogloss features`, with mfcc")
    out = path("gets model/")
    ngpu, trains_across_nodes = GPUS, True

    def declare(self) -> None:
        self.name, self.settings = "bottleneck", self.setting("bottleneck", BottleneckSettings)
        self.seed = self.take_seed()
        self.inputs.tables("features", self.features, "unlabelled")
        self.inputs.archive("features", self.features / "mfcc_cmvn.scp")

    def write(self, staging: Path) -> None:
        from isogloss.did.bottleneck.training import train_bottleneck
        from isogloss.did.features.store import FeatureStore
        from isogloss.did.frames import Frames

        store, epochs = FeatureStore(self.features), self.output.scratch / "epochs"
        frames = Frames(store.matrices("mfcc_cmvn"))
        train_bottleneck(frames, store.unlabelled, self.settings, epochs, staging / "model", self.seed, self.hardware)
