"""A paper's published tables, with this run's figures under the paper's protocol beside them."""

from collections.abc import Callable, Iterator
from typing import Any

from pydantic import BaseModel

from isogloss.did.results import DidResults
from isogloss.landscape.results import LandscapeResults
from isogloss.mismatch.results import MismatchResults
from isogloss.probe.results import ProbeResults
from isogloss.report.document import Block, Heading, Paragraph, Table
from isogloss.report.results import RunResults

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


def section(published: Published, results: RunResults) -> Iterator[Block]:
    readers: dict[str, Callable[[Any], _Figures]] = {
        "landscape": _landscape,
        "mismatch": _mismatch,
        "probe": _probe,
        "did": _did,
    }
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
            rows.append((row, *(_cell(theirs, mine, table.decimals) for theirs, mine in pairs)))
        yield Heading(table.title, 4)
        yield Table(("published / ours", *table.columns), rows)


def _cell(theirs: float | None, ours: float | None, decimals: int) -> str:
    return "" if theirs is None else " / ".join("–" if x is None else f"{x:.{decimals}f}" for x in (theirs, ours))


def _landscape(results: LandscapeResults) -> _Figures:
    for name, table in results["paper"].items():
        if isinstance(table, dict) and "macro" in table:
            for row, scores in (table.get("classes", {}) | {"macro average": table["macro"]}).items():
                yield from (((name, row, column), value) for column, value in scores.items())
                yield ("controls", name, row), scores["f1"]
    paper = results["paper"]
    if "skipped" in paper or "skipped" in paper["similarity"]:
        return
    for row, shares in zip(names := paper["similarity"]["varieties"], paper["similarity"]["per_cent"], strict=True):
        yield from ((("similarity", row, column), share) for column, share in zip(names, shares, strict=True))


def _mismatch(results: MismatchResults) -> _Figures:
    if "recognizer" in results and (test := results["recognizer"].get("test")):
        yield ("overall", "recogniser", "per cent"), 100 * test["per"]["value"]
    if not (paper := results["paper"]):
        return
    for variety, one in paper["mismatch"].items():
        yield ("overall", variety, "per cent"), 100 * one["rate"]
    for kind, pairs in {"common": paper["common"], "unique": paper["unique"]}.items():
        for pair in pairs:
            row = f"{pair.get('variety', '')} {pair['canonical']} → {pair['recognized']}".strip()
            yield (kind, row, "per cent"), 100 * pair["rate"]


def _probe(results: ProbeResults) -> _Figures:
    paper = results["paper"]
    if "skipped" in paper:
        return
    for group, scores in paper["groups"].items():
        for column in ("features", "mean", "deviation"):
            yield ("groups", group, column), scores[column]
    for one in paper["features"]:
        yield (one["group"], one["name"], "F1 less the dummy's"), one["score"]
        yield (one["group"], one["name"], "dummy"), one["dummy_f1"]


def _did(results: DidResults) -> _Figures:
    for name, condition in results["conditions"].items():
        for system, figures in condition["systems"].items():
            if figures["paper"]:
                yield from (((name, system, column), one["value"]) for column, one in figures["paper"]["all"].items())
