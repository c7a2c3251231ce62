"""Do G2P for a whole corpus, and choose the sets that train, test and use a phone recogniser.

OUT gets the data dirs train, dev, test and analysis. No voice or sentence of training is in the last two.

Example:
  isogloss g2p-sets data exp/g2p --dictionary cmudict --reference english_usa
"""

from pathlib import Path

from isogloss.data.datadir import STANDARD_FILES
from isogloss.errors import IsoglossError
from isogloss.recognizer.settings import SetSettings
from isogloss.steps.arguments import DICTIONARY, alias, path
from isogloss.steps.pronunciation import declare_dictionary
from isogloss.steps.step import Step


class G2pSets(Step):
    data, out = path("a folder that `isogloss prepare` wrote"), path("gets the sets and lexicon.txt")
    dictionary, reference = DICTIONARY, alias("mismatch.reference", "VARIETY", "the standard")

    def declare(self) -> None:
        self.name, self.settings = "g2p", declare_dictionary(self, self.data / "lexicon.txt")
        self.standard = self.setting("mismatch.reference", str)
        has_model = bool(self.conf.get("recognize.model", object))
        self.training = None if has_model else self.setting("recognizer", SetSettings)
        for part in (Path(corpus, name) for corpus in ("", "standard") for name in ("all", "train", "dev", "test")):
            self.inputs.tables(f"data/{part}", self.data / part, *STANDARD_FILES)

    def write(self, staging: Path) -> None:
        from isogloss.recognizer.preparation import prepare_sets

        if not (self.data / "all").is_dir():
            raise IsoglossError(f"{self.data} holds no data dir named all. For one data dir, use `isogloss g2p`.")
        prepare_sets(self.data, staging, self.settings, self.training, self.standard)
