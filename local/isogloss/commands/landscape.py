"""Tell varieties apart from their embeddings, and measure how close they are.

OUT gets results.json, distances.tsv, the held-out decisions, and a model for `isogloss identify`.

Example:
  isogloss embed data/all dump/embed --snippets
  isogloss landscape data/all dump/embed exp/landscape
"""

from argparse import ArgumentParser
from pathlib import Path

from pydantic import NonNegativeInt

from isogloss.landscape.settings import LandscapeSettings
from isogloss.steps.arguments import (
    add_paths,
)
from isogloss.steps.inputs import LABEL_TABLES
from isogloss.steps.step import Step


class Landscape(Step):
    data: Path
    embeddings: Path

    @staticmethod
    def add_arguments(parser: ArgumentParser) -> None:
        data, embeddings = "a Kaldi data dir with utt2spk and utt2lang", "a folder that `isogloss embed` wrote"
        add_paths(parser, data=data, embeddings=embeddings, out="gets the results and model/")

    def declare(self) -> None:
        self.settings, self.seed = self.setting("landscape", LandscapeSettings), self.setting("seed", NonNegativeInt)
        self.inputs.tables("data", self.data, *LABEL_TABLES, "lang2group")
        self.inputs.embeddings("embeddings", self.embeddings)

    def write(self, staging: Path) -> None:
        from isogloss.landscape.analysis import analyse

        found = analyse(self.data, self.embeddings, staging, self.out, self.settings, self.seed, self.provenance)
        self.write_results(found)
