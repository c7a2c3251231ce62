"""Write the report: one page for linguists, with its tables and figures as files.

OUT gets report.html, RESULTS.md, results.json, tables/ and figures/.

Example:
  isogloss report data exp --landscape exp/landscape --mismatch exp/mismatch
"""

from pathlib import Path

from isogloss.data.datadir import STANDARD_FILES
from isogloss.report.settings import ANALYSES, ReportSettings
from isogloss.steps.arguments import DECODED, WITHOUT, named_text, option, path, repeated
from isogloss.steps.step import Step


class Report(Step):
    data, out = path("a folder that `isogloss prepare` wrote, or a data dir"), path("gets the report")
    landscape, mismatch, probe, did = (option(Path, "DIR", f"of `isogloss {name}`") for name in ANALYSES.values())
    clips = option(Path, "DATA", "the data dir of the mismatch's examples, if that is not DATA's")
    published = option(Path, "YAML", "a paper's tables, to print beside the results")
    left_out = repeated(named_text, "FILE=WHAT", "a list of utterances that a step left out, and what they are")
    without, decoded = WITHOUT, DECODED

    def declare(self) -> None:
        self.settings = self.setting("report", ReportSettings)
        self.title, self.synthetic = self.setting("title", str), self.setting("synthetic", bool)
        self.analyses: dict[str, Path | str] = {}
        for name in ANALYSES:
            if folder := getattr(self, name):
                self.analyses[name] = folder / "results.json"
                self.inputs.tables(name, folder, "results.json")
            else:
                self.analyses[name] = dict(self.without).get(name, f"--{name} was not given")
                self.record(f"without.{name}", self.analyses[name])
        self.lists = {
            self.data / "dropped": "unusable",
            self.data / "standard" / "dropped": "of the standard corpus that are unusable",
            **{Path(file): what for file, what in self.left_out},
            self.data / "excluded": "excluded by the recipe's settings",
        }
        for file, what in self.lists.items():
            self.inputs.file(f"utterances {what}", file)
        self.inputs.tables("data", self.data, "audit.json", *STANDARD_FILES)
        self.inputs.file("utterances", self.data / "utterances.tsv")
        self.inputs.file("published", self.published)
        self.examples = self.clips or (self.data / "all" if (self.data / "all").is_dir() else self.data)
        if isinstance(self.analyses["mismatch"], Path) and not self.settings.anonymous:
            self.inputs.tables("clips", self.examples, "wav.scp", "segments", "utt2dur")

    def write(self, staging: Path) -> None:
        from isogloss.report.writer import Sources, write_report

        sources = Sources(self.data, self.analyses, self.lists, self.examples, self.decoded, self.published)
        write_report(sources, staging, self.title, self.synthetic or self.provenance["synthetic"], self.settings)
