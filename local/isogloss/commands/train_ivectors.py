"""Train an i-vector extractor with Kaldi's programs, which install with MFA.

It trains on all utterances but those of the features' --test. OUT/model is what `isogloss extract` takes.

Example:
  isogloss train-ivectors dump/features exp/ivectors --set ivectors.components=128
"""

from pathlib import Path

from isogloss.did.ivectors.settings import IvectorSettings
from isogloss.steps.arguments import path
from isogloss.steps.step import Step


class TrainIvectors(Step):
    features = path("a folder of `isogloss features`, with mfcc")
    out = path("gets model/")

    def declare(self) -> None:
        self.name, self.settings = "ivectors", self.setting("ivectors", IvectorSettings)
        self.inputs.tables("features", self.features, "unlabelled")
        self.inputs.archive("features", self.features / "mfcc_cmvn.scp")

    def write(self, staging: Path) -> None:
        from isogloss.did.features.store import FeatureStore
        from isogloss.did.ivectors.extractor import train_extractor

        store = FeatureStore(self.features)
        mfcc = store.matrices("mfcc_cmvn")
        train_extractor(mfcc, store.unlabelled, self.settings, self.output.scratch, staging / "model")
