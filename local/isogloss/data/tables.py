"""Kaldi's text tables: one `key value` pair a line."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from isogloss.errors import raise_problems
from isogloss.runtime.text import read_text, write_text

type Table = dict[str, str]


def numbered_rows(path: Path) -> Iterator[tuple[int, str, str]]:
    """The line number, key and value of each line that is not blank."""
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if fields := line.split(None, 1):
            yield number, fields[0], fields[1].rstrip() if len(fields) > 1 else ""


def read_table(path: Path) -> Table:
    """A repeated line is harmless, but one key with two values is an error."""
    table: Table = {}
    conflicts = [
        f"{path}:{number}: {key} already has another value. Keep one of its lines."
        for number, key, value in numbered_rows(path)
        if table.setdefault(key, value) != value
    ]
    raise_problems(conflicts)
    return table


def read_keys(path: Path) -> list[str]:
    return [key for _, key, _ in numbered_rows(path)]


def table_text(table: Mapping[str, object]) -> str:
    """Code point order is UTF-8's byte order, which Kaldi requires."""
    # A line break within a value would start an entry of its own, which in wav.scp could be a command.
    return "".join(f"{key} {table[key]}".replace("\n", " ").replace("\r", " ").rstrip() + "\n" for key in sorted(table))


def write_table(path: Path, table: Mapping[str, object]) -> None:
    write_text(path, table_text(table))


def invert(table: Mapping[str, str]) -> dict[str, list[str]]:
    """The sorted keys of each value, as spk2utt is to utt2spk."""
    keys_of: dict[str, list[str]] = {}
    for key in sorted(table):
        keys_of.setdefault(table[key], []).append(key)
    return keys_of


def locate(path: Path, complaints: Mapping[str, str]) -> list[str]:
    """Each key's complaint, after the file and line where the key stands."""
    if not complaints:
        return []
    return [f"{path}:{number}: {complaints[key]}" for number, key, _ in numbered_rows(path) if key in complaints]
