"""The report's figures as files, and its tables as TSV and LaTeX."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from isogloss.data.labels import label_id
from isogloss.data.sheets import write_sheet
from isogloss.report.document import Block, Figure, Heading, Table
from isogloss.runtime.text import write_lines

_LATEX = {sign: f"\\{sign}" for sign in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "*": "{*}",
}
# As text, it would be marked against being taken for a formula.
_NEGATIVE = re.compile(r"-\d+(\.\d+)?")


def write_exports(out: Path, blocks: Sequence[Block], formats: Iterable[str]) -> None:
    """A table is named by its number and the heading above it. RESULTS.md needs the SVG figures in any case."""
    heading, tables = "summary", []
    for block in blocks:
        if isinstance(block, Heading):
            heading = label_id(block.text)[:40]
        elif isinstance(block, Table):
            tables.append((heading, block))
        elif isinstance(block, Figure):
            (out / "figures").mkdir(parents=True, exist_ok=True)
            for suffix in {"svg", *formats}:
                (out / block.path(suffix)).write_bytes(block.picture.svg if suffix == "svg" else block.picture.pdf())
            tables += [(block.name, block.matrix)] if block.matrix else []
    for number, (name, table) in enumerate(tables, start=1):
        path = out / "tables" / f"{number:02d}_{name}"
        rows = ([float(str(cell)) if _NEGATIVE.fullmatch(str(cell)) else cell for cell in row] for row in table.rows)
        write_sheet(path.with_suffix(".tsv"), table.header, rows)
        write_lines(path.with_suffix(".tex"), _latex(table))


def _latex(table: Table) -> list[str]:
    """For booktabs, under XeLaTeX or LuaLaTeX, which take IPA and Hangul as they are."""
    header, *rows = (
        " & ".join("".join(_LATEX.get(sign, sign) for sign in " ".join(str(cell).split())) for cell in row) + r" \\"
        for row in (table.header, *table.rows)
    )
    columns = ("l" * table.text_columns).ljust(len(table.header), "r")
    return [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
