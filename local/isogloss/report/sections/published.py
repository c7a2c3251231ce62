"""A paper's published tables, with this run's figures under the paper's protocol beside them."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from isogloss.report.document import Block, Heading, Paragraph, Table

type Results = dict[str, Any]
type _Figures = Iterator[tuple[tuple[str, str, str], float]]
"""By table, row and column."""


class PublishedTable(BaseModel):
    title: str
    figures: str
    """Which of this run's tables it stands beside, such as landscape.file_split."""
    decimals: int
    columns: list[str]
    rows: dict[str, list[float | None]]


class Published(BaseModel):
    source: str
    tables: list[PublishedTable]


def section(published: Published, results: Results) -> Iterator[Block]:
    readers = {"landscape": _landscape, "mismatch": _mismatch, "probe": _probe, "did": _did}
    ours = {(name, *key): value for name, found in results.items() for key, value in readers[name](found)}
    yield Heading("Beside the paper")
    yield Paragraph(
        f"Each cell has the figure of {published.source}, then this run's under the paper's protocol. A dash means "
        "that this run has no such figure. They are comparable only on the paper's corpus, with the recipe's defaults."
    )
    for table in published.tables:
        analysis, _, name = table.figures.partition(".")
        rows = []
        for row, values in table.rows.items():
            pairs = zip(values, (ours.get((analysis, name, row, column)) for column in table.columns), strict=False)
            rows.append((row, *(_cell(theirs, own, table.decimals) for theirs, own in pairs)))
        yield Heading(table.title, 4)
        yield Table(("published / ours", *table.columns), rows)


def _cell(theirs: float | None, ours: float | None, decimals: int) -> str:
    return "" if theirs is None else " / ".join("–" if x is None else f"{x:.{decimals}f}" for x in (theirs, ours))


def _landscape(results: Results) -> _Figures:
    for name, table in results["paper"].items():
        if isinstance(table, dict) and "macro" in table:
            for row, own in (table.get("classes", {}) | {"macro average": table["macro"]}).items():
                yield from (((name, row, column), value) for column, value in own.items())
                yield ("controls", name, row), own["f1"]
    similarity = results["paper"].get("similarity", {})
    for row, shares in zip(names := similarity.get("varieties", []), similarity.get("per_cent", []), strict=True):
        yield from ((("similarity", row, column), share) for column, share in zip(names, shares, strict=True))


def _mismatch(results: Results) -> _Figures:
    if per := results["recognizer"].get("test", {}).get("per"):
        yield ("overall", "recogniser", "per cent"), 100 * per["value"]
    paper = results.get("paper") or {}
    for variety, one in paper.get("mismatch", {}).items():
        yield ("overall", variety, "per cent"), 100 * one["rate"]
    for kind in ("common", "unique"):
        for pair in paper.get(kind, []):
            row = f"{pair.get('variety', '')} {pair['canonical']} → {pair['recognized']}".strip()
            yield (kind, row, "per cent"), 100 * pair["rate"]


def _probe(results: Results) -> _Figures:
    for group, own in results["paper"].get("groups", {}).items():
        yield from ((("groups", group, column), value) for column, value in own.items())
    for one in results["paper"].get("features", []):
        yield (one["group"], one["name"], "F1 less the dummy's"), one["score"]
        yield (one["group"], one["name"], "dummy"), one["dummy_f1"]


def _did(results: Results) -> _Figures:
    for name, condition in results["conditions"].items():
        for system, own in condition["systems"].items():
            if own["paper"]:
                yield from (((name, system, column), one["value"]) for column, one in own["paper"]["all"].items())
