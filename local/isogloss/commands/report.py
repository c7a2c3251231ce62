"""Write the report: one page for linguists, with its tables and figures as files.

OUT gets report.html, RESULTS.md, results.json, tables/ and figures/.

Example:
  isogloss report data exp --landscape exp/landscape --mismatch exp/mismatch
"""

from argparse import ArgumentParser
from pathlib import Path

from isogloss.data.datadir import STANDARD_FILES
from isogloss.report.settings import ANALYSES, ReportSettings
from isogloss.steps.arguments import (
    add_decoded,
    add_inputs,
    add_paths,
    add_without,
    named_text,
)
from isogloss.steps.step import Step


class Report(Step):
    data: Path
    clips: Path | None
    published: Path | None
    without: list[tuple[str, str]]
    left_out: list[tuple[str, str]]

    @staticmethod
    def add_arguments(parser: ArgumentParser) -> None:
        add_paths(parser, data="a folder that `isogloss prepare` wrote, or a data dir", out="gets the report")
        add_inputs(parser, "DIR", **{name: f"the OUT of `isogloss {made_by}`" for name, made_by in ANALYSES.items()})
        add_inputs(parser, "DATA", clips="the data dir of the mismatch's examples, if that is not DATA's")
        add_inputs(parser, "YAML", published="a paper's tables, to print beside the results")
        about = "a list of utterances that a step left out, and what they are; may be repeated"
        parser.add_argument("--left-out", type=named_text, action="append", default=[], metavar="FILE=WHAT", help=about)
        add_without(parser)
        add_decoded(parser)

    def declare(self) -> None:
        self.settings = self.setting("report", ReportSettings)
        self.title, self.synthetic = self.setting("title", str), self.setting("synthetic", bool)
        self.analyses: dict[str, Path | str] = {}
        for name in ANALYSES:
            folder = getattr(self, name)
            self.analyses[name] = folder / "results.json" if folder else dict(self.without).get(name, f"no --{name}")
            self.inputs.file(name, self.analyses[name]) if folder else self.record(
                f"without.{name}", self.analyses[name]
            )
        self.lists = {
            self.data / "dropped": "unusable",
            self.data / "standard" / "dropped": "of the standard corpus that are unusable",
            **{Path(file): what for file, what in self.left_out},
            self.data / "excluded": "excluded by the recipe's settings",
        }
        for path, what in self.lists.items():
            self.inputs.file(f"utterances {what}", path)
        self.inputs.tables("data", self.data, "audit.json", *STANDARD_FILES)
        self.inputs.file("published", self.published)
        self.examples = self.clips or (self.data / "all" if (self.data / "all").is_dir() else self.data)
        if isinstance(self.analyses["mismatch"], Path) and not self.settings.anonymous:
            self.inputs.tables("clips", self.examples, "wav.scp", "segments", "utt2dur")

    def write(self, staging: Path) -> None:
        from isogloss.report.writer import Sources, write_report

        sources = Sources(self.data, self.analyses, self.lists, self.examples, self.decoded, self.published)
        write_report(sources, staging, self.title, self.synthetic or self.provenance["synthetic"], self.settings)
