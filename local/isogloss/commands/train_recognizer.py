"""Fine-tune an encoder into a CTC phone recogniser.

OUT/model is what `isogloss recognize` takes. DEV chooses among the epochs.

Example:
  isogloss train-recognizer exp/phones/train exp/phones/dev exp/recognizer --encoder whisper-base
"""

from pathlib import Path

from isogloss.recognizer.settings import RecognizerSettings, SetSettings
from isogloss.steps.arguments import DECODED, GPUS, JOB, encoder_alias, flag, path
from isogloss.steps.step import Step


class TrainRecognizer(Step):
    train = path("a data dir with wav.scp and phones, as `isogloss g2p` writes it")
    dev, out = path("another, of other speakers"), path("gets model/")
    encoder, trains_across_nodes = encoder_alias("recognizer"), True
    cache_only = flag("only run the frozen layers, which jobs can share; a later call trains")
    share, ngpu, decoded = JOB, GPUS, DECODED

    def declare(self) -> None:
        self.settings = self.setting("recognizer", RecognizerSettings, unused=SetSettings.model_fields)
        self.seed = self.take_seed()
        self.inputs.audio("train", self.train, "phones")
        self.inputs.audio("dev", self.dev, "phones")
        self.inputs.encoder("encoder", self.settings.encoder)

    def compute(self) -> None:
        from isogloss.audio.utterances import load_utterances
        from isogloss.recognizer.tuning import Tuning

        train, dev = (load_utterances(path, self.decoded, ["phones"]) for path in (self.train, self.dev))
        self.tuning = Tuning(train, dev, self.settings, self.output.scratch)
        self.tuning.cache_frames(self.job)

    def write(self, staging: Path) -> None:
        self.tuning.train(staging, self.seed, self.hardware)
