"""The sheets of Excel's and LibreOffice's files, with each cell as text."""

from datetime import time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss.errors import IsoglossError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_MOST_CELLS = 50_000_000
_REMEDY = "Save it again, with no password and nothing far outside the table."


def read_workbook(path: Path) -> dict[str, list[list[str]]]:
    """The sheets that are not hidden, by name. A formula gives its last value."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with CalamineWorkbook.from_path(path) as book:
            shown = [one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
            merges = path.suffix.lower() != ".ods"
            return {name: _grid(path, book.get_sheet_by_name(name, load_merged_cells=merges), merges) for name in shown}
    except CalamineError as error:
        raise IsoglossError(f"{path}: not a readable workbook ({error}). {_REMEDY}") from error


def _grid(path: Path, sheet: CalamineSheet, merges: bool) -> list[list[str]]:
    if sheet.total_height * sheet.total_width > _MOST_CELLS:
        raise IsoglossError(f"{path}[{sheet.name}]: over {_MOST_CELLS:,} cells. Delete what lies outside the table.")
    grid = [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    # A cell that is merged downwards holds for each of its rows.
    for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return grid


def _as_text(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    if isinstance(cell, time):
        return cell.isoformat("milliseconds")
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
