"""Apply an FHVAE, a bottleneck network or an i-vector extractor to features.

By the model's kind, OUT gets z1.scp, z2.scp and svector.scp; ubnf.scp; or ivectors.scp.

Example:
  isogloss extract exp/fhvae/model dump/features exp/fhvae
"""

from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from isogloss.errors import IsoglossError
from isogloss.runtime.code import module_file
from isogloss.runtime.text import read_json
from isogloss.steps.arguments import GPUS, JOB, path
from isogloss.steps.step import Step

# By the model's kind, the features that it takes and what applies it.
_KINDS = {
    "fhvae": ("fhvae_fbank", "isogloss.did.fhvae.latents:Latents"),
    "bottleneck": ("mfcc_cmvn", "isogloss.did.bottleneck.network:load_transform"),
    "ivectors": ("mfcc_cmvn", "isogloss.did.ivectors.extractor:write_ivectors"),
}


class Extract(Step):
    model = path("the model/ of `isogloss train-fhvae`, `train-bottleneck` or `train-ivectors`")
    features, out = path("a folder of `isogloss features`"), path("gets the scp files")
    share, ngpu = JOB, GPUS

    def declare(self) -> None:
        description, is_kaldis = self.model / "model.json", (self.model / "extractor").exists()
        self.kind = read_json(description).get("kind") if description.exists() else "ivectors" * is_kaldis
        self.inputs.folder("model", self.model)
        self.inputs.tables("features", self.features, "utt2uniq")
        if self.kind in _KINDS:
            self.source, self.function = _KINDS[self.kind]
            self.inputs.archive("features", self.features / f"{self.source}.scp")
            self.code.append(module_file(self.function.partition(":")[0]))

    def compute(self) -> None:
        from isogloss.did.features.store import FeatureStore

        if self.kind not in _KINDS:
            raise IsoglossError(f"{self.model} is not from train-fhvae, train-bottleneck or train-ivectors. Give one.")
        store, apply, folders = (
            FeatureStore(self.features),
            resolve_name(self.function),
            (self.output.scratch, self.out),
        )
        if self.kind == "ivectors":
            # Kaldi's program takes all utterances at once, so nothing is shared out.
            self.gather = partial(apply, self.model, store, *folders)
        else:
            from isogloss.did.extraction import extract_frames
            from isogloss.neural.devices import pick_device

            transform = apply(self.model, pick_device(self.ngpu, self.job.number))
            self.gather = partial(extract_frames(transform, store.matrices(self.source), *folders, self.job).gather)

    def write(self, staging: Path) -> None:
        self.gather(staging)
