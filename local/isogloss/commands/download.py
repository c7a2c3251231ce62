"""Fetch or synthesise a recipe's corpus.

It runs the recipe's local/download.sh with the settings under `download`.

Example:
  isogloss download voxangeles downloads
"""

from pathlib import Path

from isogloss.corpora.recipes import call_script, find_recipe
from isogloss.errors import IsoglossError
from isogloss.runtime.provenance import Values
from isogloss.steps.arguments import name, path
from isogloss.steps.step import Step


class Download(Step):
    recipe = name("a folder of egs/, or a recipe of your own")
    out = path("gets the corpus")

    def declare(self) -> None:
        self.script = find_recipe(self.recipe) / "local" / "download.sh"
        if not self.script.exists():
            raise IsoglossError(f"the recipe {self.recipe} fetches nothing. Its README says where to get the corpus.")
        self.settings: Values = self.setting("download", dict[str, object])
        # Only a change to the script is worth fetching a corpus again.
        self.code = [self.script]

    def write(self, staging: Path) -> None:
        call_script(self.script, staging, settings=self.settings, scratch=self.output.scratch)
