"""Whether a table or the folders give the varieties, and which table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from account import Account
from cells import is_missing
from folders import Folders, read_folders
from item import Item
from options import Settings
from table import TableReading, read_corpus_table

from isogloss.corpora.files import best_formats
from isogloss.data.sheets import TABLE_SUFFIXES
from isogloss.data.tier_roles import name_key
from isogloss.data.workbooks import WORKBOOK_SUFFIXES, read_workbook
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_saved_text

_BY_FOLDERS = "folders"
_NO_HEADER = "no header names a variety, and a file or a speaker"
_NAME_COLUMNS = "Add or correct the header, or name the columns, as in --set corpus.columns.variety=Village."
_CHOOSE = "corpus.table would make it the table"


def named_tables(corpus: Path, files: Sequence[Path], settings: Settings) -> list[Path]:
    """Those that are the table whatever they hold."""
    if settings.table == _BY_FOLDERS:
        return []
    if settings.table:
        if not (chosen := corpus / Path(settings.table).expanduser()).is_file():
            raise IsoglossError(f"corpus.table: there is no {chosen}. Give its path from the corpus's folder.")
        return [chosen]
    named = [path for path in files if path.stem.lower() == "metadata" and path.parent == corpus]
    return [path for path in named if path.suffix.lower() in TABLE_SUFFIXES]


def labelled_items(files: Sequence[Path], audio: Sequence[Path], settings: Settings, account: Account) -> list[Item]:
    corpus, recordings = account.corpus, best_formats(audio)
    folders = read_folders(corpus, recordings)
    if named := named_tables(corpus, files, settings):
        readings = [reading for path in named if (reading := read_corpus_table(corpus, path, audio, settings))]
        if not readings:
            raise IsoglossError(f"{named[0]}:1: {_NO_HEADER}. {_NAME_COLUMNS}")
    else:
        readings = [] if settings.table else list(_fitting_tables(files, audio, folders, settings, account))
    if not readings:
        account.note(f"Layout: {folders.layout}, with no table")
        unknown = {i.audio for i in folders.items if is_missing(i.variety, settings.not_missing)}
        reason = "its folder's name counts as a missing value, unless corpus.not_missing lists it"
        account.passed_over |= folders.strays | dict.fromkeys(unknown, reason)
        return [item for item in folders.items if item.audio not in unknown]
    table = _one_of(readings)
    account.used.add(table.path)
    for path in (path for path in files if path.suffix.lower() in TABLE_SUFFIXES):
        account.passed_over.setdefault(path, f"{table.path.name} is the table, unless corpus.table names another")
    account.passed_over |= dict.fromkeys(recordings, f"{table.path.name} has no row for it")
    account.listing.notes += table.notes
    account.listing.dropped |= table.dropped
    account.excluded |= table.unlabelled
    return table.items


def _fitting_tables(
    files: Sequence[Path], audio: Sequence[Path], folders: Folders, settings: Settings, account: Account
) -> Iterator[TableReading]:
    """A table of any other name must earn its place, so that a stray one changes nothing."""
    by_folder, stems = {item.audio: name_key(item.variety) for item in folders.items}, {path.stem for path in audio}
    has_folders = len(set(by_folder.values())) > 1
    for path in files:
        # Excel saves its Unicode text as .txt.
        is_text = path.suffix.lower() == ".txt" and path.parent == account.corpus and path.stem not in stems
        is_near = len(path.parts) <= len(account.corpus.parts) + 2 and path.stem not in stems
        if not (is_text or (is_near and path.suffix.lower() in TABLE_SUFFIXES)) or path.name == "lexicon.txt":
            continue
        try:
            (read_workbook if path.suffix.lower() in WORKBOOK_SUFFIXES else read_saved_text)(path)
        except IsoglossError:
            account.passed_over[path] = "it cannot be read as a table"
            continue
        if not (reading := read_corpus_table(account.corpus, path, audio, settings)):
            if not is_text:
                account.passed_over[path] = f"{_NO_HEADER}; to name them, use --set corpus.columns.variety=HEADING"
        elif reason := has_folders and _why_stray(reading, by_folder):
            account.passed_over[path] = f"{reason}; {_CHOOSE}"
        elif reading.items or not has_folders:
            yield reading


def _why_stray(reading: TableReading, by_folder: dict[Path, str]) -> str | None:
    by_table = {item.audio: name_key(item.variety) for item in reading.items}
    if not by_table:
        return "it labels none of the recordings"
    if set(by_table.values()) & set(by_folder.values()):
        return None if by_folder.items() <= by_table.items() else "it differs from the varieties' folders"
    if 2 * len(by_table.keys() | reading.unlabelled.keys()) <= len(by_folder):
        raise IsoglossError(
            f"{reading.path} labels only {len(by_table):,} of {len(by_folder):,} recordings, and not as their folders "
            f"do. Set corpus.table to its name to go by it, or to {_BY_FOLDERS} to go by those."
        )
    return None


def _one_of(readings: Sequence[TableReading]) -> TableReading:
    """A workbook and its export are one table."""
    first, *others = sorted(readings, key=lambda reading: reading.path.suffix.lower() in WORKBOOK_SUFFIXES)
    for other in others:
        labels = [{(i.audio, i.speaker, i.variety, i.start, i.end, i.text) for i in r.items} for r in (first, other)]
        if labels[0] != labels[1]:
            raise IsoglossError(
                f"{first.path} and {other.path.name} both label the recordings, and differ. Choose one, as in "
                f"--set corpus.table={first.path.name}."
            )
    return first
