"""Cut aligned utterances into chunks of five phones, and embed each on its own.

OUT is what `isogloss probe` takes to compare layers.

Example:
  isogloss quinphones data/all exp/align/ctm dump/quinphones --encoder whisper-base
"""

from pathlib import Path

from isogloss.probe.settings import QuinphoneSettings
from isogloss.steps.arguments import DECODED, GPUS, JOB, encoder_alias, path
from isogloss.steps.step import Step


class Quinphones(Step):
    data, ctm = path("a Kaldi data dir with wav.scp and utt2lang"), path("its phone times")
    out, encoder = path("gets the chunks and their archives"), encoder_alias("quinphones")
    share, ngpu, decoded = JOB, GPUS, DECODED

    def declare(self) -> None:
        self.settings = self.setting("quinphones", QuinphoneSettings)
        self.inputs.audio("data", self.data, "utt2lang")
        self.inputs.file("ctm", self.ctm)
        for number, name in enumerate([self.settings.encoder, *self.settings.map_encoders]):
            self.inputs.encoder(f"encoder {number}", name)

    def compute(self) -> None:
        from isogloss.audio.utterances import load_utterances
        from isogloss.probe.quinphones import QuinphoneEmbedding

        utterances, output = load_utterances(self.data, self.decoded, ["utt2lang"]), self.output
        self.embedding = QuinphoneEmbedding(utterances, self.ctm, self.settings, output.scratch, output.reusable())
        self.embedding.compute(self.job)

    def write(self, staging: Path) -> None:
        self.embedding.write(staging, self.out)
