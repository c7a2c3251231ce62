"""Tell varieties apart from their embeddings, and measure how close they are.

OUT gets results.json, distances.tsv, the held-out decisions, and a model for `isogloss identify`.

Example:
  isogloss embed data/all dump/embed --snippets
  isogloss landscape data/all dump/embed exp/landscape
"""

from pathlib import Path

from isogloss.landscape.settings import LandscapeSettings
from isogloss.steps.arguments import path
from isogloss.steps.step import Step


class Landscape(Step):
    data = path("a Kaldi data dir with utt2spk and utt2lang")
    embeddings, out = path("a folder that `isogloss embed` wrote"), path("gets the results and model/")

    def declare(self) -> None:
        self.settings, self.seed = self.setting("landscape", LandscapeSettings), self.take_seed()
        self.inputs.confounds("data", self.data)
        self.inputs.tables("data", self.data, "lang2group")
        self.inputs.embeddings("embeddings", self.embeddings)

    def write(self, staging: Path) -> None:
        from isogloss.landscape.analysis import analyse

        found = analyse(self.data, self.embeddings, staging, self.out, self.settings, self.seed, self.provenance)
        self.write_results(found)
