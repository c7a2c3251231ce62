"""Tables with a header, as spreadsheets save them."""

import csv
import io
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from isogloss.data.labels import label_id
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_text, write_text

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 20


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """By the header's names, in lower case with underscores."""


def read_sheet(
    path: Path,
    needed: Collection[str],
    optional: Collection[str] = (),
    other_names: Mapping[str, str] | None = None,
    quoted: bool = True,
) -> list[Row]:
    """The header is the first line that names all needed columns; it also decides the separator.

    `other_names` leads from other names of columns to these. Unless `quoted`, a quote is a character like any other.
    """
    lines = read_text(path).split("\n")
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for separator in _SEPARATORS:
            written = [label_id(name) for name in next(csv.reader([line[:10_000]], delimiter=separator), [])]
            header = [
                usual if (usual := (other_names or {}).get(name, name)) not in written else name for name in written
            ]
            if set(needed) <= set(header):
                if repeated := [name for name in (*needed, *optional) if header.count(name) > 1]:
                    raise IsoglossError(f"{path}:{index + 1}: two columns stand for {repeated[0]}. Rename one.")
                body = (f"{line}\n" for line in lines[index + 1 :])
                reader = csv.reader(body, delimiter=separator, strict=True, quotechar='"' if quoted else None)
                return _rows(path, reader, index + 1, written, header, last_needed=max(map(header.index, needed)))
    raise IsoglossError(f"{path}:1: no header names the columns {', '.join(needed)}. Add or correct the header.")


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Tab-separated. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    sheet = io.StringIO()
    csv.writer(sheet, delimiter="\t", lineterminator="\n").writerows(map(_cell, row) for row in [header, *rows])
    write_text(path, sheet.getvalue())


def write_records(path: Path, header: Sequence[str], records: Iterable[Mapping[str, object]]) -> None:
    write_sheet(path, header, ([record[column] for column in header] for record in records))


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6g}"
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value


def _rows(path: Path, reader: Any, start: int, written: list[str], header: list[str], last_needed: int) -> list[Row]:
    rows, line = [], start + 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            # Joined exports repeat their header.
            if any(cells) and not all(label_id(cell) == name for cell, name in zip(cells, written, strict=False)):
                if len(cells) <= last_needed or any(cells[len(header) :]):
                    problem = f"{len(cells)} cells under a header of {len(header)}"
                    raise IsoglossError(f"{path}:{line}: {problem}. Check the row's separators and quotes.")
                rows.append(Row(line, dict(zip(header, cells + [""] * len(header), strict=False))))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise IsoglossError(f"{path}:{line}: {error}. Check the row's quotes.") from error
    return rows
