"""Cut aligned utterances into chunks of five phones, and embed each on its own.

OUT is what `isogloss probe` takes to compare layers.

Example:
  isogloss quinphones data/all exp/align/ctm dump/quinphones --encoder whisper-base
"""

from argparse import ArgumentParser
from pathlib import Path

from isogloss.probe.settings import QuinphoneSettings
from isogloss.steps.arguments import (
    add_decoded,
    add_gpus,
    add_jobs,
    add_paths,
    add_setting,
)
from isogloss.steps.step import Step


class Quinphones(Step):
    data: Path
    ctm: Path

    @staticmethod
    def add_arguments(parser: ArgumentParser) -> None:
        data = "a Kaldi data dir with wav.scp and utt2lang"
        add_paths(parser, data=data, ctm="its phone times", out="gets the chunks and their archives")
        add_setting(parser, "--encoder", "quinphones.encoder", "NAME|DIR", "a short name, a hub id or a folder")
        add_decoded(parser)
        add_jobs(parser)
        add_gpus(parser)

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
