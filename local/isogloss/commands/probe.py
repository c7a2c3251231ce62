"""Probe vectors for phones, articulatory classes, varieties and speakers with their nearest neighbours.

OUT gets results.json, and each feature's scores in default.tsv and paper.tsv.

Example:
  isogloss probe data/chunks exp/vectors/layer8_mean.scp exp/probe --set probe.search=exact
"""

import logging
from pathlib import Path

from isogloss.phones.results import AlignmentResults
from isogloss.probe.settings import ProbeSettings
from isogloss.runtime.text import read_record
from isogloss.stats.intervals import with_interval
from isogloss.steps.arguments import alias, option, path
from isogloss.steps.step import Step

log = logging.getLogger(__name__)


class Probe(Step):
    data = path("utt2spk and utt2lang, with any phones in `phones` or `text`")
    embeddings = path("an scp with a vector for each utterance of DATA, or a folder of `isogloss quinphones`")
    out = path("gets the scores")
    questions = alias("probe.questions", "FILE", "HTS questions; by default DATA/questions.hed")
    alignment = option(Path, "FILE", "the results.json of `isogloss align`, for the report")

    def declare(self) -> None:
        self.settings, self.seed = self.setting("probe", ProbeSettings), self.take_seed()
        self.inputs.confounds("data", self.data)
        self.inputs.file("questions", self.settings.questions or self.data / "questions.hed")
        self.inputs.file("alignment", self.alignment)
        if self.embeddings.is_file():
            self.record("view", self.embeddings.stem)
            self.inputs.tables("data", self.data, "phones", "utt2uniq")
            self.inputs.archive("embeddings", self.embeddings)
        else:
            self.inputs.embeddings("embeddings", self.embeddings)

    def write(self, staging: Path) -> None:
        from isogloss.probe.entry import probe_files, probe_store

        probe = probe_store if self.embeddings.is_dir() else probe_files
        results = probe(self.data, self.embeddings, staging, self.settings, self.seed)
        if self.alignment:
            results["alignment"] = read_record(self.alignment, AlignmentResults)
        self.write_results({**results, "settings": self.settings.model_dump(mode="json")})
        for group, one in results["default"]["groups"].items() if "skipped" not in results["default"] else ():
            log.info("%s, %d features: %s", group, one["features"], with_interval(one["score"]))
