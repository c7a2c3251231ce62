"""Fine-tune an encoder into a CTC phone recogniser.

OUT/model is what `isogloss recognize` takes. DEV chooses among the epochs.

Example:
  isogloss train-recognizer exp/phones/train exp/phones/dev exp/recognizer --encoder whisper-base
"""

from argparse import ArgumentParser
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import NonNegativeInt

from isogloss.recognizer.settings import RecognizerSettings, SetSettings
from isogloss.steps.arguments import (
    add_decoded,
    add_gpus,
    add_jobs,
    add_paths,
    add_setting,
)
from isogloss.steps.step import Step

if TYPE_CHECKING:
    from isogloss.recognizer.tuning import Tuning


class TrainRecognizer(Step):
    train: Path
    dev: Path

    @staticmethod
    def add_arguments(parser: ArgumentParser) -> None:
        about = "a data dir with wav.scp and phones, as `isogloss g2p` writes it"
        add_paths(parser, train=about, dev="another, of other speakers", out="gets model/")
        add_setting(parser, "--encoder", "recognizer.encoder", "NAME|DIR", "a short name, a hub id or a folder")
        about = "only run the frozen layers, which jobs can share; a later call trains"
        parser.add_argument("--cache-only", dest="stops_before_writing", action="store_true", help=about)
        add_decoded(parser)
        add_jobs(parser)
        add_gpus(parser, across_nodes=True)

    def declare(self) -> None:
        self.settings = self.setting("recognizer", RecognizerSettings, unused=SetSettings.model_fields)
        self.seed = self.setting("seed", NonNegativeInt)
        self.inputs.audio("train", self.train, "phones")
        self.inputs.audio("dev", self.dev, "phones")
        self.inputs.encoder("encoder", self.settings.encoder)

    @cached_property
    def tuning(self) -> Tuning:
        from isogloss.audio.utterances import load_utterances
        from isogloss.recognizer.tuning import Tuning

        train, dev = (load_utterances(path, self.decoded, ["phones"]) for path in (self.train, self.dev))
        return Tuning(train, dev, self.settings, self.output.scratch)

    def compute(self) -> None:
        self.tuning.cache_frames(self.job)

    def write(self, staging: Path) -> None:
        self.tuning.train(staging, self.seed, self.hardware)
