"""Audio with a table: one row for each file, for each segment of one, or for each speaker."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cells as meaning
from finder import FileFinder, SpeakerFinder
from headings import ROLES, name_columns
from item import SPLITS, Item
from options import Settings
from peeking import form_of
from times import Times

from isogloss.data.labels import label_id
from isogloss.data.sheets import Sheet, read_sheets
from isogloss.data.tables import Table
from isogloss.errors import IsoglossError

_AS_WRITTEN = ("sex", "age", "session")


@dataclass
class TableReading:
    path: Path
    items: list[Item] = field(default_factory=list)
    dropped: Table = field(default_factory=dict)
    """Rows whose audio is not there."""
    unlabelled: dict[Path, dict[str, str]] = field(default_factory=dict)
    """By recording, its rows that give no variety."""
    notes: list[str] = field(default_factory=list)


def read_corpus_table(corpus: Path, path: Path, audio: Sequence[Path], settings: Settings) -> TableReading | None:
    """None if no header names a variety, and a file or a speaker."""
    naming = functools.partial(name_columns, settings.columns)
    tries = (read_sheets(path, (key, "variety"), ROLES, naming) for key in ("file", "speaker"))
    if not (sheets := next((found for found in tries if any(sheet.headings for sheet in found)), None)):
        return None
    reading, files = TableReading(path), FileFinder(corpus, path.parent, audio)
    for sheet in sheets:
        if sheet.headings:
            speakers = (row.cells["speaker"] for row in sheet.rows)
            finder = files if "file" in sheet.headings else SpeakerFinder(corpus, audio, speakers)
            _SheetReader(sheet, settings, reading, len(sheets) > 1).read(finder)
        else:
            reading.notes.append(f"Table {path.name}, {sheet.form}: not used, as its header names no variety")
    return reading


class _SheetReader:
    def __init__(self, sheet: Sheet, settings: Settings, reading: TableReading, is_one_of_several: bool) -> None:
        self._sheet, self._settings, self._reading = sheet, settings, reading
        self._prefix = f"{label_id(sheet.form)}_" * is_one_of_several
        for role, heading in settings.columns.items():
            if heading is not None and role not in sheet.headings:
                known = ", ".join(sheet.headings.values())
                raise IsoglossError(f"{sheet.place}: corpus.columns.{role} is {heading}. Give one of: {known}")
        self._times = Times(sheet, settings.time_unit)
        self._channels = meaning.channel_numbers({self._value(row.cells.get("channel", "")) for row in sheet.rows})
        self._roles = [
            role for role in ROLES if role in sheet.headings and (role != "channel" or self._channels is not None)
        ]
        self._others = [name for name in sheet.headings if name and name not in self._roles]

    def read(self, find: FileFinder | SpeakerFinder) -> None:
        self._check_codes()
        for line, written in self._sheet.rows:
            origin, key = f"{self._sheet.place}:{line}", f"{self._prefix}line_{line}"
            row, cells = origin.removeprefix(f"{self._reading.path.parent}/"), self._values(written)
            if isinstance(find, SpeakerFinder):
                found = find(written["speaker"], cells["variety"])
                lack = f"no folder or file is named after {written['speaker']!r}"
            else:
                found, lack = find(written["file"]), f"{written['file']!r} is no audio file there"
                if len(found) > 1:
                    raise IsoglossError(
                        f"{origin}: {written['file']} may be {found[0]} or {found[1]}. Give its whole path."
                    )
            if not found:
                self._reading.dropped[key] = f"{row}: {lack}"
            for audio in found:
                if cells["variety"]:
                    self._reading.items.append(self._item(origin, audio, cells))
                else:
                    hint = f" ({written['variety']} counts as missing, unless corpus.not_missing lists it)"
                    reason = f"{row} gives no variety{hint * bool(written['variety'])}"
                    self._reading.unlabelled.setdefault(audio, {})[key] = reason
        self._reading.notes += self._described()

    def _value(self, cell: str) -> str:
        return "" if meaning.is_missing(cell, self._settings.not_missing) else cell

    def _values(self, written: Mapping[str, str]) -> dict[str, str]:
        cells = dict.fromkeys(ROLES, "") | {name: self._value(cell) for name, cell in written.items()}
        # In a word list, `none` and `missing` are words.
        text = written.get("text", "")
        return cells | ({"text": text} if text.isalpha() and text.islower() and text != "nan" else {})

    def _item(self, origin: str, audio: Path, cells: Mapping[str, str]) -> Item:
        if (split := cells["split"].lower()) and split not in SPLITS:
            raise IsoglossError(f"{origin}: the split is {split!r}. Write train, dev or test.")
        start, end = self._times.of(origin, cells, audio)
        return Item(
            origin,
            audio,
            cells["variety"],
            cells["speaker"],
            cells["group"],
            sex=meaning.sex_of(cells["sex"]),
            split=SPLITS.get(split, ""),
            text=cells["text"],
            start=start,
            end=end,
            channel=self._channel(origin, audio, cells["channel"]),
            place=meaning.place_of(origin, cells["latitude"], cells["longitude"]),
            age=meaning.age_of(cells["age"]),
            session=label_id(cells["session"]),
            columns=tuple((name, cells[name]) for name in (*_AS_WRITTEN, *self._others) if cells[name]),
        )

    def _channel(self, origin: str, audio: Path, cell: str) -> int | None:
        """Beside a mono file, the cell only tells where that came from."""
        if self._channels is None or not cell or form_of(audio).channels == 1:
            return None
        if cell not in self._channels:
            raise IsoglossError(
                f"{origin}: channel {cell} is the left in Praat and the right in Kaldi. Write left or right."
            )
        return self._channels[cell]

    def _check_codes(self) -> None:
        """Among UK and AU, NA may be North America, and among cmn and yue, nan is Min Nan."""
        lines = {row.cells["variety"]: row.line for row in reversed(self._sheet.rows)}
        others = [name for name in lines if not meaning.is_missing(name)]
        for code in sorted(meaning.MISSING_CODES.intersection(lines) - set(self._settings.not_missing)):
            if all(len(name) == len(code) and name.isalpha() and name.isupper() == code.isupper() for name in others):
                raise IsoglossError(
                    f"{self._sheet.place}:{lines[code]}: {code} may be a variety or a missing value. Set "
                    f"corpus.not_missing={code} if it is a variety, or else empty those cells."
                )

    def _described(self) -> Iterator[str]:
        sheet, units = self._sheet, self._times.units
        garbled = "; if letters look wrong, save it as UTF-8" * sheet.form.endswith("1252")
        yield f"Table: {self._reading.path.name} ({sheet.form}{garbled}), {len(sheet.rows):,} rows"
        roles = (
            f"{role} from {sheet.headings[role]!r}" + (f" in {units[role]}" if role in units else "")
            for role in self._roles
        )
        yield f"Columns: {', '.join(roles)}"
        if "file" not in self._roles:
            yield "Recordings: those in each speaker's folder, or whose name starts with the speaker's"
        if self._others:
            others = ", ".join(repr(sheet.headings[name]) for name in self._others)
            yield f"Columns kept for the audit and data/utterances.tsv: {others}"
        for role, understand in {"sex": meaning.sex_of, "age": meaning.age_of}.items():
            values = {self._value(row.cells.get(role, "")) for row in sheet.rows}
            if unread := sorted(value for value in values if value and not understand(value)):
                yield f"Values of {role} that the controls take as unknown: {', '.join(map(repr, unread[:8]))}"
