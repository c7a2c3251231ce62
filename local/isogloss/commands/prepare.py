"""Turn a corpus into checked data dirs, split by speaker and audited.

The recipe's local/data.sh lists the corpus. OUT gets all, train, dev, test, utterances.tsv and audit.json; dropped,
excluded and unused.tsv for what was left out; and supports, which says what analyses it can bear.

Example:
  isogloss prepare custom /data/mine data
"""

import os
import shutil
import tempfile
from pathlib import Path

from isogloss.corpora.recipes import STANDARD_READERS, call_script, find_recipe
from isogloss.corpora.settings import DataSettings
from isogloss.errors import IsoglossError
from isogloss.runtime.code import sources_of
from isogloss.runtime.digests import files_under
from isogloss.steps.arguments import DECODED, name, option, path
from isogloss.steps.step import Step


class Prepare(Step):
    recipe = name("a folder of egs/, or a recipe of your own")
    corpus, out = path("it is only read"), path("gets the data dirs")
    standard_corpus = option(Path, "DIR", "a separate corpus for the phone recogniser, into OUT/standard")
    decoded = DECODED

    def declare(self) -> None:
        self.name, self.local = "data", find_recipe(self.recipe) / "local"
        self.settings, self.seed = self.setting("data", DataSettings), self.take_seed()
        self.recipe_settings = self.setting("corpus", dict[str, object])
        self.setting("synthetic", bool)
        self.record("recipe", self.local.parent.name)
        for role, folder in {"corpus": self.corpus, "standard_corpus": self.standard_corpus}.items():
            # The downloads are named from within the workdir, so that results do not depend on where that is.
            place = folder and (folder.resolve() if folder.is_absolute() else os.path.relpath(folder, self.out.parent))
            self.record(f"{role}_folder", place or "")
            if folder:
                self.inputs.corpus(role, folder)
        # A Kaldi data dir's audio lies elsewhere.
        self.inputs.listed_files("corpus", self.corpus / "wav.scp")
        if isinstance(table := self.recipe_settings.get("table"), str):
            self.inputs.file("table", self.corpus / Path(table).expanduser())
        # data.sh may be any program, so all of local/ counts, but for what only the other scripts use.
        self.inputs.consulted(self.local)
        others = sources_of([self.local / "download.sh", self.local / "fixture.py"])
        self.code += [path for name in files_under(self.local) if (path := self.local / name) not in others]
        if self.standard_corpus:
            self.is_mapped = bool(self.conf.get("recognize.phone_map", object))
            self.record("standard_phones_are_mapped", self.is_mapped)
            self.code += [find_recipe(name) / "local" / "data.sh" for name in STANDARD_READERS.values()]

    def write(self, staging: Path) -> None:
        from isogloss.corpora.preparation import prepare_corpus
        from isogloss.corpora.standard import list_standard_corpus

        if not self.corpus.is_dir():
            raise IsoglossError(f"the corpus {self.corpus} is not a folder. Correct its path.")
        listed = self._list(scratch := self.output.scratch)
        if self.standard_corpus:
            shutil.rmtree(listed / "standard", ignore_errors=True)
            list_standard_corpus(self.standard_corpus.resolve(), listed / "standard", scratch, self.is_mapped)
        prepare_corpus(listed, staging, self.settings, self.seed, self.decoded, self.output.reusable())

    def preview(self) -> None:
        from isogloss.corpora.checking import check_listing, show, show_dropped

        if self.corpus.is_dir():
            with tempfile.TemporaryDirectory() as scratch:
                checked = check_listing(self._list(Path(scratch)), self.settings, None, run_commands=False)
            show(checked)
            show_dropped(checked)

    def _list(self, scratch: Path) -> Path:
        shutil.rmtree(listed := scratch / "listed", ignore_errors=True)
        listed.mkdir()
        call_script(self.local / "data.sh", self.corpus, listed, settings=self.recipe_settings, scratch=scratch)
        return listed
