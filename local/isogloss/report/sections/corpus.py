"""The corpus, its audit, and what was left out of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from isogloss.data.tables import read_table
from isogloss.report.document import Block, Heading, Paragraph, Table

_MOST_LISTED = 20
_LEFT_OUT = {
    "data/dropped": "unusable",
    "dump/embed/dropped": "not embedded",
    "data/standard/dropped": "of the standard corpus that are unusable",
    "exp/recognizer/dropped": "not trained on",
    "exp/recognize/analysis/dropped": "not decoded",
    "exp/mismatch/dropped": "not compared",
    "exp/align/dropped": "without phone times",
    "dump/quinphones/skipped": "or chunks that are too short to probe",
    "dump/quinphones/dropped": "whose chunks were not embedded",
    "dump/channel/dropped": "that did not pass the simulated channel",
    "dump/features/dropped": "without frame-level features",
    "exp/did/left_out": "of data/test that were not scored",
    "data/excluded": "excluded by the recipe's settings",
}


def summary(audit: dict[str, Any]) -> Iterator[Block]:
    warnings = [check["message"] for check in audit["checks"] if check["warning"]]
    answer = (
        "The audit warns of this:" if warnings else "The audit found nothing, but it cannot see microphones or styles."
    )
    yield Paragraph(answer, question="Could something other than dialect explain these results?")
    yield from (Paragraph(message, warning=True) for message in warnings)


def section(audit: dict[str, Any], workdir: Path, with_names: bool) -> Iterator[Block]:
    yield Heading("The corpus")
    splits = ", ".join(f"{speakers} in data/{name}" for name, speakers in sorted(audit["splits"].items()))
    hours = f"{audit['hours']:.2f} hours, " if audit["hours"] else ""
    yield Paragraph(f"{audit['utterances']:,} utterances, {hours}{audit['speakers']:,} speakers ({splits}).")
    grouped = any(row["group"] for row in audit["varieties"])
    rows = [
        (
            row["name"],
            *[row["group"] or ""] * grouped,
            row["speakers"],
            row["utterances"],
            f"{row['minutes']:.1f}" * bool(hours),
        )
        for row in audit["varieties"]
    ]
    yield Table(("variety", *["group"] * grouped, "speakers", "utterances", "minutes"), rows, 1 + grouped)
    checks = [(one["name"], "warning" if one["warning"] else "", one["message"]) for one in audit["checks"]]
    yield Table(("audit", "", "finding"), checks, text_columns=3)
    for file, what in _LEFT_OUT.items():
        if (workdir / file).exists() and (reasons := read_table(workdir / file)):
            yield Paragraph(f"Utterances {what}: {len(reasons):,}. {file} lists them with the reasons.")
            if with_names and len(reasons) <= _MOST_LISTED:
                yield Table(("utterance", "reason"), list(reasons.items()), text_columns=2)
