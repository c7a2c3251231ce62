"""Find where each word and phone lies in its utterance.

It takes the corpus's own phone times where DATA has labels.scp. Otherwise it aligns DATA/text, with MFA or with
--recognizer. OUT gets ctm, and textgrids/ with words and phones.

Example:
  isogloss align data/all exp/align --dictionary cmudict
"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss.align.settings import AlignSettings
from isogloss.errors import IsoglossError
from isogloss.recognizer.settings import RecognizeSettings
from isogloss.steps.arguments import DECODED, DICTIONARY, GPUS, JOB, REUSE, option, path
from isogloss.steps.pronunciation import declare_dictionary, declare_maps, declare_recognizer
from isogloss.steps.step import Step

if TYPE_CHECKING:
    from isogloss.align.corpus import Aligner


class Align(Step):
    data = path("a Kaldi data dir with wav.scp, and text or labels.scp")
    out, dictionary, reuse = path("gets ctm and textgrids/"), DICTIONARY, REUSE
    recognizer = option(str, "MODEL", "align with this phone recogniser, not with MFA")
    test = option(Path, "DATA", "the utterances whose labels, if there are any, measure the aligner")
    share, ngpu, decoded = JOB, GPUS, DECODED

    def declare(self) -> None:
        if self.recognizer:
            self.conf.set("align.aligner", "ctc", "--recognizer")
        self.settings = settings = self.setting("align", AlignSettings)
        self.inputs.audio("data", self.data, "utt2spk", "labels.scp")
        self.inputs.listed_files("data", self.data / "labels.scp")
        declare_maps(self, "label map", *settings.phone_maps)
        self.from_text = not (settings.use_labels and (self.data / "labels.scp").exists())
        if self.from_text:
            self.g2p = declare_dictionary(self, self.data / "lexicon.txt")
            self.inputs.tables("data", self.data, "text")
            self.inputs.file("test", self.test and self.test / "utt2spk")
            self.inputs.file("acoustic model", settings.mfa_model)
        if self.from_text and self.recognizer:
            self.decoding = self.setting("recognize", RecognizeSettings, unused=["scoring_map", "max_failed"])
            declare_recognizer(self, self.recognizer)
            declare_maps(self, "map", self.decoding.phone_map)

    def compute(self) -> None:
        from isogloss.align.with_mfa import align_with_mfa
        from isogloss.audio.utterances import load_utterances

        self.utterances = load_utterances(self.data, self.decoded, ["text"] * self.from_text)
        scratch = self.output.scratch
        self.aligner: Aligner = partial(align_with_mfa, self.utterances, self.settings.mfa_model, scratch)
        if self.from_text and self.settings.aligner == "ctc":
            from isogloss.align.with_ctc import CtcAligner
            from isogloss.recognizer.model import load_model

            if not self.recognizer:
                raise IsoglossError("align.aligner is ctc, which needs a phone recogniser. Give --recognizer MODEL.")
            by_ctc = CtcAligner(self.utterances, load_model(self.recognizer), self.decoding, scratch, self.reuse)
            by_ctc.decoding.compute(self.job)
            self.aligner = by_ctc.align

    def write(self, staging: Path) -> None:
        from isogloss.align.corpus import align_corpus, aligned
        from isogloss.data.tables import read_keys
        from isogloss.phones.pronouncer import Pronouncer

        outcomes = None
        if self.from_text:
            outcomes = aligned(self.utterances, Pronouncer(self.g2p, self.data / "lexicon.txt"), self.aligner)
        tested = read_keys(self.test / "utt2spk") if self.test else []
        align_corpus(self.utterances, outcomes, self.settings, tested, staging)
