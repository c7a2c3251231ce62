"""Compute MFCC and FBANK features, with VAD and CMVN, as Kaldi's programs do.

OUT gets an scp for each kind, such as mfcc.scp, and vad.scp. mfcc_cmvn.scp and fbank_cmvn.scp hold the speech
frames, normalised. The FHVAE takes fhvae_fbank.

Example:
  isogloss features data/all dump/features --kind mfcc,fbank --test data/test
"""

from pathlib import Path

from isogloss.did.features.settings import KINDS, FeatureSettings
from isogloss.errors import IsoglossError
from isogloss.steps.arguments import DECODED, JOB, option, path, paths
from isogloss.steps.step import Step


class Features(Step):
    data, out = paths("Kaldi data dirs with wav.scp"), path("gets the scp files and arks/")
    kind = option(str, "A,B", f"some of {', '.join(KINDS)}; by default all")
    test = option(Path, "DATA", "utterances that are neither perturbed nor trained on without labels")
    share, decoded = JOB, DECODED

    def declare(self) -> None:
        self.settings = self.setting("features", FeatureSettings)
        self.kinds = sorted(KINDS if self.kind is None else set(self.kind.replace(",", " ").split()))
        if not self.kinds or not set(self.kinds) <= set(KINDS):
            raise IsoglossError(f"--kind is {self.kind!r}. Choose from: {', '.join(KINDS)}")
        self.record("kinds", self.kinds)
        for number, data in enumerate(self.data):
            self.inputs.audio(f"data {number}", data)
        if self.test:
            self.inputs.tables("test", self.test, "utt2spk", "segments", "wav.scp")

    def compute(self) -> None:
        from isogloss.audio.utterances import load_utterances
        from isogloss.data.checks import load_data_dir
        from isogloss.did.features.builder import FeatureBuilder

        sets = [load_utterances(data, self.decoded) for data in self.data]
        test = load_data_dir(self.test, ["wav.scp"]).utterances if self.test else []
        self.builder = FeatureBuilder(sets, test, self.settings, self.kinds, self.output.scratch, self.out)
        self.builder.compute(self.job)

    def write(self, staging: Path) -> None:
        self.builder.write(staging)
