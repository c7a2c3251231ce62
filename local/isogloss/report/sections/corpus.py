"""The corpus, its audit, and what was left out of it."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from isogloss.data import audit as auditing
from isogloss.data.audit import Audit
from isogloss.data.checks import load_data_dir
from isogloss.data.tables import read_table
from isogloss.report.document import Block, Heading, Paragraph, Table
from isogloss.runtime.text import read_record

_MOST_LISTED = 20
_FEW_SPEAKERS = 5


def audit_of(data: Path) -> Audit:
    """That of `isogloss prepare`, or else what a plain data dir shows."""
    if (data / "audit.json").exists():
        return read_record(data / "audit.json", Audit)
    return auditing.audit(load_data_dir(data, needed=("utt2spk", "utt2lang")), {}, {}, _FEW_SPEAKERS)


def summary(audit: Audit) -> Iterator[Block]:
    warnings = [check["message"] for check in audit["checks"] if check["warning"]]
    heard = any(check["name"] == "control, recorder" for check in audit["checks"])
    unseen = "styles of speaking" if heard else "recorders or styles of speaking"
    answer = "The audit warns of this:" if warnings else f"The audit found nothing, but it cannot see {unseen}."
    yield Paragraph(answer, question="Could something other than dialect explain these results?")
    yield from (Paragraph(message, warning=True) for message in warnings)


def section(audit: Audit, left_out: Mapping[Path, str], with_names: bool) -> Iterator[Block]:
    yield Heading("The corpus")
    splits = ", ".join(f"{speakers} in data/{name}" for name, speakers in sorted(audit["splits"].items()))
    splits = splits and f" ({splits})"
    hours = f"{audit['hours']:.2f} hours, " if audit["hours"] else ""
    yield Paragraph(f"{audit['utterances']:,} utterances, {hours}{audit['speakers']:,} speakers{splits}.")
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
    for file, what in left_out.items():
        if file.exists() and (reasons := read_table(file)):
            yield Paragraph(f"Utterances {what}: {len(reasons):,}. {file} lists them with the reasons.")
            if with_names and len(reasons) <= _MOST_LISTED:
                yield Table(("utterance", "reason"), list(reasons.items()), text_columns=2)
