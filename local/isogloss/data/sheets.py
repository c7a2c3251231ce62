"""Tables with a header, as spreadsheets save them."""

import csv
import functools
import io
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from isogloss.data.labels import label_id
from isogloss.data.workbooks import WORKBOOK_SUFFIXES, read_workbook
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_saved_text, write_text

TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 20

type Naming = Callable[[list[str]], list[str]]
"""From a line's headings, in lower case with underscores, to the names of the columns."""
type _Lines = Iterable[tuple[int, list[str]]]


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """By the columns' names."""


class Sheet(NamedTuple):
    place: str
    """For messages: the file, and in a workbook the sheet."""
    form: str
    """Its encoding, or its name in a workbook."""
    headings: dict[str, str]
    """As they are written, by the columns' names. It is empty if no line names the needed columns."""
    rows: list[Row]


def read_sheet(
    path: Path,
    needed: Collection[str],
    optional: Collection[str] = (),
    other_names: Mapping[str, str] | None = None,
    quoted: bool = True,
) -> list[Row]:
    """`other_names` leads from other names of columns to these. Unless `quoted`, a quote is like any character."""
    sheets = read_sheets(path, needed, optional, functools.partial(renamed, other_names or {}), quoted)
    if not any(sheet.headings for sheet in sheets):
        raise IsoglossError(f"{path}:1: no header names the columns {', '.join(needed)}. Add or correct the header.")
    return [row for sheet in sheets for row in sheet.rows]


def renamed(other_names: Mapping[str, str], headings: list[str]) -> list[str]:
    return [usual if (usual := other_names.get(name, name)) not in headings else name for name in headings]


def read_sheets(
    path: Path, needed: Collection[str], optional: Collection[str], naming: Naming, quoted: bool = True
) -> list[Sheet]:
    """The header is the first line that names all needed columns. In a text file, it also decides the separator."""

    def is_header(cells: list[str]) -> bool:
        return set(needed) <= set(naming([label_id(cell[:200]) for cell in cells]))

    def sheet(place: str, form: str, lines: _Lines) -> Sheet:
        return _sheet(Sheet(place, form, {}, []), iter(lines), naming, needed, optional)

    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        found = []
        for name, grid in read_workbook(path).items():
            lines = [(line, cells) for line, cells in enumerate(grid, start=1) if any(cells)]
            first = next((n for n, (_, cells) in enumerate(lines[:_MOST_TITLE_LINES]) if is_header(cells)), len(lines))
            found += [sheet(f"{path}[{name}]", f"sheet {name}", lines[first:])] if lines else []
        return found
    text, encoding = read_saved_text(path)
    written = text.split("\n")
    for (index, line), separator in itertools.product(enumerate(written[:_MOST_TITLE_LINES]), _SEPARATORS):
        if is_header(next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])):
            return [sheet(str(path), encoding, _split(path, written, index, separator, quoted))]
    return [sheet(str(path), encoding, [])]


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


def _split(path: Path, lines: list[str], first: int, separator: str, quoted: bool) -> _Lines:
    body, quote = (f"{line}\n" for line in lines[first:]), '"' if quoted else None
    reader = csv.reader(body, delimiter=separator, strict=True, quotechar=quote, skipinitialspace=True)
    line = first + 1
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num + 1
    except csv.Error as error:
        raise IsoglossError(f"{path}:{line}: {error}. Check the row's quotes.") from error


def _sheet(
    sheet: Sheet,
    lines: Iterator[tuple[int, list[str]]],
    naming: Naming,
    needed: Collection[str],
    optional: Collection[str],
) -> Sheet:
    line, written = next(lines, (0, []))
    if not set(needed) <= set(header := naming(headings := [label_id(cell[:200]) for cell in written])):
        return sheet
    for name in (name for name in (*needed, *optional) if header.count(name) > 1):
        both = " and ".join(repr(cell) for cell, its_name in zip(written, header, strict=True) if its_name == name)
        raise IsoglossError(f"{sheet.place}:{line}: two columns stand for {name}, {both}. Rename one.")
    sheet.headings.update(zip(header, map(str.strip, written), strict=True))
    last_needed = max(map(header.index, needed))
    for line, cells in lines:
        cells = [cell.strip() for cell in cells]
        # Joined exports repeat their header.
        if any(cells) and not all(label_id(cell) == name for cell, name in zip(cells, headings, strict=False)):
            if len(cells) <= last_needed or any(cells[len(header) :]):
                problem = f"{len(cells)} cells under a header of {len(header)}"
                raise IsoglossError(f"{sheet.place}:{line}: {problem}. Check the row's separators and quotes.")
            sheet.rows.append(Row(line, dict(zip(header, cells + [""] * len(header), strict=False))))
    return sheet
