"""Stage 14: report.html, RESULTS.md and results.json."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from isogloss.data.text import read_json, write_json, write_text
from isogloss.report import corpus, did, landscape, mismatch, probe, published
from isogloss.report.document import Block, Figure, Heading, Paragraph, Table, to_html, to_markdown

# Each module has `summary` and `section`.
_ANALYSES = {"landscape": landscape, "mismatch": mismatch, "probe": probe, "did": did}
_HEADINGS = {"did": "Dialect identification"}


def write_report(
    workdir: Path,
    out: Path,
    title: str,
    synthetic: bool,
    why_off: Mapping[str, str | None],
    paper: published.Published | None,
) -> None:
    """`why_off` has each analysis, with None if its stage ran."""
    audit = read_json(workdir / "data" / "audit.json")
    stored = {
        name: {"skipped": reason} if reason else read_json(workdir / "exp" / name / "results.json")
        for name, reason in why_off.items()
    }
    results = {name: found for name, found in stored.items() if "skipped" not in found}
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
    blocks += corpus.section(audit, workdir)
    blocks += _provenance(results)
    write_text(out / "report.html", to_html(title, blocks))
    write_text(out / "RESULTS.md", to_markdown(title, blocks))
    write_json(out / "results.json", results)
    for figure in (block for block in blocks if isinstance(block, Figure)):
        write_text(out / figure.path, figure.svg.decode())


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
