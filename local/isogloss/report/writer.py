"""report.html, RESULTS.md, results.json, and the exports."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, cast

from isogloss.report.anonymity import without_names
from isogloss.report.clips import add_clips
from isogloss.report.document import Block, Heading, Paragraph, Table
from isogloss.report.exports import write_exports
from isogloss.report.markdown import to_markdown
from isogloss.report.page import to_html
from isogloss.report.results import RunResults
from isogloss.report.sections import corpus, did, landscape, mismatch, probe, published
from isogloss.report.settings import ReportSettings
from isogloss.runtime.provenance import Provenance
from isogloss.runtime.text import read_json, write_json, write_text
from isogloss.settings import validated
from isogloss.settings.conf import read_yaml

# Each module has `summary` and `section`.
_ANALYSES = {"landscape": landscape, "mismatch": mismatch, "probe": probe, "did": did}
_HEADINGS = {"did": "Dialect identification"}
_HOLDS_AUDIO = (
    "This page holds audio: {:,} clips, with their speakers' names. Before sharing it, check that the speakers and the "
    "corpus's licence allow that, or run stage 14 with --set report.anonymous=true."
)


class Sources(NamedTuple):
    data: Path
    analyses: Mapping[str, Path | str]
    """Each one's results.json, or why it was not run."""
    left_out: Mapping[Path, str]
    """Lists of utterances, and what these are."""
    examples: Path
    """The data dir that clips are cut from."""
    copies: Path | None = None
    published: Path | None = None


def write_report(sources: Sources, out: Path, title: str, synthetic: bool, settings: ReportSettings) -> None:
    audit, path = corpus.audit_of(sources.data), sources.published
    paper = validated(published.Published, read_yaml(path), lambda _: str(path)) if path else None
    stored: dict[str, Any] = {
        name: {"skipped": source} if isinstance(source, str) else read_json(source)
        for name, source in sources.analyses.items()
    }
    ran = {name: found for name, found in stored.items() if "skipped" not in found}
    write_json(out / "results.json", ran)
    ran = without_names(ran) if settings.anonymous else ran
    results, clips = cast(RunResults, ran), 0
    if not settings.anonymous and "mismatch" in results and (default := results["mismatch"]["default"]):
        clips = add_clips(default["findings"], sources.examples, sources.copies)
    blocks: list[Block] = []
    if synthetic:
        blocks.append(Paragraph("This corpus is synthetic speech. Its figures say nothing of real dialects.", True))
    for name, found in ran.items():
        blocks += _ANALYSES[name].summary(found)
    blocks += corpus.summary(audit)
    for name, module in _ANALYSES.items():
        blocks.append(Heading(_HEADINGS.get(name, name.capitalize())))
        reason = stored[name].get("skipped")
        blocks += [Paragraph(f"Not run: {reason}.")] if reason else module.section(ran[name])
    blocks += published.section(paper, results) if paper else []
    blocks += corpus.section(audit, sources.left_out, with_names=not settings.anonymous)
    blocks += _versions([found["provenance"] for found in ran.values() if "provenance" in found])
    notice = [Paragraph(_HOLDS_AUDIO.format(clips), warning=True)] if clips else []
    write_text(out / "report.html", to_html(title, [*notice, *blocks]))
    write_text(out / "RESULTS.md", to_markdown(title, blocks))
    write_exports(out, blocks, settings.figures)
    if not settings.anonymous and (utterances := sources.data / "utterances.tsv").exists():
        shutil.copyfile(utterances, out / "tables" / utterances.name)


def _versions(records: list[Provenance]) -> Iterator[Block]:
    stages = {stage: versions for record in records for stage, versions in record["versions"].items()}
    if stages:
        yield Heading("Versions")
        by_versions: dict[str, list[str]] = {}
        for stage, versions in stages.items():
            by_versions.setdefault(", ".join(map(" ".join, versions.items())), []).append(stage)
        yield Table(("stages", "made with"), [(", ".join(names), text) for text, names in by_versions.items()], 2)
        yield Paragraph("results.json holds the settings that each stage ran with.")
