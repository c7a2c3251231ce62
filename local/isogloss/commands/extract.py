"""Apply an FHVAE, a bottleneck network or an i-vector extractor to features.

By the model's kind, OUT gets z1.scp, z2.scp and svector.scp; ubnf.scp; or ivectors.scp.

Example:
  isogloss extract exp/fhvae/model dump/features exp/fhvae
"""

from argparse import ArgumentParser
from pathlib import Path

from isogloss.errors import IsoglossError
from isogloss.runtime.code import module_file
from isogloss.runtime.text import read_json
from isogloss.steps.arguments import add_gpus, add_jobs, add_paths
from isogloss.steps.step import Step

# By the model's kind, the features that it takes and the module whose `Extractor` applies it.
_KINDS = {
    "fhvae": ("fhvae_fbank", "isogloss.did.fhvae.extraction"),
    "bottleneck": ("mfcc_cmvn", "isogloss.did.bottleneck.extraction"),
    "ivectors": ("mfcc_cmvn", "isogloss.did.ivectors.extraction"),
}


class Extract(Step):
    model: Path
    features: Path

    @staticmethod
    def add_arguments(parser: ArgumentParser) -> None:
        model = "the model/ of `isogloss train-fhvae`, `train-bottleneck` or `train-ivectors`"
        add_paths(parser, model=model, features="a folder of `isogloss features`", out="gets the scp files")
        add_jobs(parser)
        add_gpus(parser)

    def declare(self) -> None:
        description, is_kaldis = self.model / "model.json", (self.model / "extractor").exists()
        self.kind = read_json(description).get("kind") if description.exists() else "ivectors" * is_kaldis
        self.inputs.folder("model", self.model)
        self.inputs.tables("features", self.features, "utt2uniq")
        if self.kind in _KINDS:
            source, module = _KINDS[self.kind]
            self.inputs.archive("features", self.features / f"{source}.scp")
            self.code.append(module_file(module))

    def compute(self) -> None:
        import importlib

        from isogloss.did.features.store import FeatureStore

        if self.kind not in _KINDS:
            raise IsoglossError(
                f"{self.model} is no model of train-fhvae, train-bottleneck or train-ivectors. Give one."
            )
        source, module = _KINDS[self.kind]
        folders = self.model, self.output.scratch, self.out
        self.extractor = importlib.import_module(module).Extractor(FeatureStore(self.features), source, *folders)
        self.extractor.compute(self.job)

    def write(self, staging: Path) -> None:
        self.extractor.write(staging)
