"""Find the sound changes that mark each variety, from canonical and recognised phones.

OUT gets findings.tsv, their examples, and the tables of the paper's protocol. If CANONICAL is the `phones` of
`isogloss g2p`, the text and lexicon.txt beside it give each word's other pronunciations.

Example:
  isogloss mismatch data/all exp/phones/all/phones exp/recognize/all/text exp/mismatch --reference standard
"""

import logging
from pathlib import Path

from isogloss.mismatch.settings import MismatchSettings
from isogloss.steps.arguments import alias, option, path
from isogloss.steps.step import Step

log = logging.getLogger(__name__)


class Mismatch(Step):
    data = path("a Kaldi data dir; it needs only utt2spk and utt2lang")
    canonical, recognized = path("`utterance IPA phones`; | may part words"), path("`utterance IPA phones`")
    out = path("gets findings.tsv")
    reference = alias("mismatch.reference", "VARIETY", "what the others are compared with")
    ctm = option(Path, "FILE", "the recognised phones with times, for the examples and TextGrids")
    lexicon = option(Path, "FILE", "all pronunciations of the words in DATA/text; the closest is compared")
    sets = option(Path, "FILE", "the results.json of `isogloss g2p-sets`, for the report")
    recognizer = option(
        Path, "FILE", "that of `isogloss recognize --canonical`, for the report and the paper's baseline"
    )
    sounds = option(Path, "DIR", "data/all, if DATA is drawn from it; the controls then need not read the audio")

    def declare(self) -> None:
        self.settings, self.words = self.setting("mismatch", MismatchSettings), None
        beside = [self.canonical.parent / name for name in ("lexicon.txt", "text", "guessed.txt")]
        self.inputs.consulted(*beside)
        if not self.lexicon and self.canonical.name == "phones" and all(path.exists() for path in beside):
            self.lexicon, self.words = beside[:2]
        self.inputs.confounds("data", self.data, self.sounds)
        self.inputs.tables("data", self.data, "utt2place")
        for role in ("canonical", "recognized", "ctm", "lexicon", "words", "sets", "recognizer"):
            self.inputs.file(role, getattr(self, role))

    def write(self, staging: Path) -> None:
        from isogloss.mismatch.entry import Files, analyse_files

        results = analyse_files(Files._make(getattr(self, role) for role in Files._fields), staging, self.settings)
        self.write_results({**results, "settings": self.settings.model_dump(mode="json")})
        if default := results["default"]:
            log.info("%d findings from %d tests: %s/findings.tsv", len(default["findings"]), default["tests"], self.out)
