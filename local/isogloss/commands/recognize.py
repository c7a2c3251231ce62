"""Recognise the phones of each utterance.

OUT gets text and ctm. With --canonical, results.json also has the phone error rate.

Example:
  isogloss recognize exp/recognizer/model data/new exp/recognize/new
"""

import logging
from pathlib import Path

from isogloss.recognizer.results import FORMAT_VERSION, RecognitionResults
from isogloss.recognizer.settings import RecognizeSettings
from isogloss.runtime.text import write_json
from isogloss.stats.intervals import with_interval
from isogloss.steps.arguments import DECODED, GPUS, JOB, REUSE, flag, name, option, path
from isogloss.steps.pronunciation import declare_maps, declare_recognizer
from isogloss.steps.step import Step

log = logging.getLogger(__name__)


class Recognize(Step):
    model = name("a trained recogniser's folder, or a ready CTC phone model")
    data, out = path("a Kaldi data dir; it needs only wav.scp"), path("gets text and ctm")
    canonical = option(Path, "PHONES", "`utterance phones` to score against")
    encoder = option(str, "NAME|DIR", "where the model's encoder is now, if it has moved")
    posteriors, reuse = flag("keep each frame's scores, for `align --reuse`"), REUSE
    share, ngpu, decoded = JOB, GPUS, DECODED

    def declare(self) -> None:
        self.settings = self.setting("recognize", RecognizeSettings, unused=() if self.canonical else ["scoring_map"])
        self.record("posteriors", self.posteriors)
        declare_recognizer(self, self.model)
        declare_maps(self, "map", self.settings.phone_map, self.settings.scoring_map if self.canonical else None)
        self.inputs.audio("data", self.data)
        if self.canonical:
            self.inputs.file("canonical", self.canonical)
            self.inputs.tables("data", self.data, "utt2spk")

    def compute(self) -> None:
        from isogloss.audio.utterances import load_utterances
        from isogloss.recognizer.decoding import Decoding
        from isogloss.recognizer.model import load_model
        from isogloss.recognizer.recognition import read_canonical

        self.utterances = load_utterances(self.data, self.decoded)
        self.truth = read_canonical(self.canonical, self.utterances) if self.canonical else None
        model, earlier = load_model(self.model, self.encoder), [self.output.reusable(), *self.reuse]
        self.results = RecognitionResults(format_version=FORMAT_VERSION, encoder=model.checkpoint.name)
        segments = self.utterances.segments.values()
        self.decoding = Decoding(segments, model, self.settings, self.output.scratch, earlier, self.posteriors)
        self.decoding.compute(self.job)

    def write(self, staging: Path) -> None:
        from isogloss.recognizer.recognition import error_rates, write_transcriptions

        said = write_transcriptions(self.utterances, self.decoding, self.settings, staging, self.out)
        if self.truth:
            speakers = self.utterances.data["utt2spk"]
            self.results["test"] = test = error_rates(self.truth, said, speakers, self.settings)
            log.info("The phone error rate is %s", with_interval(test["per"], ".1%"))
        write_json(staging / "results.json", self.results)
