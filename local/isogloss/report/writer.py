"""Stage 14: report.html, RESULTS.md, results.json, and the exports."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from isogloss.report.anonymity import without_names
from isogloss.report.clips import add_clips
from isogloss.report.document import Block, Heading, Paragraph, Table
from isogloss.report.exports import write_exports
from isogloss.report.markdown import to_markdown
from isogloss.report.page import to_html
from isogloss.report.sections import corpus, did, landscape, mismatch, probe, published
from isogloss.report.settings import ReportSettings
from isogloss.runtime.text import read_json, write_json, write_text

# Each module has `summary` and `section`.
_ANALYSES = {"landscape": landscape, "mismatch": mismatch, "probe": probe, "did": did}
_HEADINGS = {"did": "Dialect identification"}
_HOLDS_AUDIO = (
    "This page holds audio: {:,} clips, with their speakers' names. Before sharing it, check that the speakers and the "
    "corpus's licence allow that, or run stage 14 with --set report.anonymous=true."
)


def write_report(
    workdir: Path,
    out: Path,
    title: str,
    synthetic: bool,
    why_off: Mapping[str, str | None],
    paper: published.Published | None,
    settings: ReportSettings,
) -> None:
    """`why_off` has each analysis, with None if its stage ran."""
    audit = read_json(workdir / "data" / "audit.json")
    stored: dict[str, Any] = {
        name: {"skipped": reason} if reason else read_json(workdir / "exp" / name / "results.json")
        for name, reason in why_off.items()
    }
    results = {name: found for name, found in stored.items() if "skipped" not in found}
    write_json(out / "results.json", results)
    clips, findings = 0, (results.get("mismatch", {}).get("default") or {}).get("findings")
    if settings.anonymous:
        results = without_names(results)
    elif findings:
        clips = add_clips(findings, workdir / "exp" / "g2p" / "analysis")
    blocks: list[Block] = []
    if synthetic:
        blocks.append(Paragraph("This corpus is synthetic speech. Its figures say nothing of real dialects.", True))
    for name, found in results.items():
        blocks += _ANALYSES[name].summary(found)
    blocks += corpus.summary(audit)
    for name, module in _ANALYSES.items():
        blocks.append(Heading(_HEADINGS.get(name, name.capitalize())))
        reason = stored[name].get("skipped")
        blocks += [Paragraph(f"Not run: {reason}.")] if reason else module.section(results[name])
    blocks += published.section(paper, results) if paper else []
    blocks += corpus.section(audit, workdir, with_names=not settings.anonymous)
    blocks += _provenance(results)
    notice = [Paragraph(_HOLDS_AUDIO.format(clips), warning=True)] if clips else []
    write_text(out / "report.html", to_html(title, [*notice, *blocks]))
    write_text(out / "RESULTS.md", to_markdown(title, blocks))
    write_exports(out, blocks, settings.figures)


def _provenance(results: dict[str, dict[str, Any]]) -> Iterator[Block]:
    records = [found["provenance"] for found in results.values()]
    stages = {stage: versions for record in records for stage, versions in record["versions"].items()}
    if stages:
        yield Heading("Versions")
        by_versions: dict[str, list[str]] = {}
        for stage, versions in stages.items():
            by_versions.setdefault(", ".join(map(" ".join, versions.items())), []).append(stage)
        yield Table(("stages", "made with"), [(", ".join(own), text) for text, own in by_versions.items()], 2)
        yield Paragraph("results.json holds the settings that each stage ran with.")
