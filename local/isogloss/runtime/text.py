"""Reading and writing text files. What isogloss writes is UTF-8, whatever the locale."""

import io
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, cast
from xml.etree import ElementTree

from isogloss.errors import IsoglossError

# Other code pages are left out: a table of names is too little to tell them from Western Europe's.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252"


class SavedText(NamedTuple):
    text: str
    encoding: str


def read_saved_text(path: Path) -> SavedText:
    """A file that a spreadsheet, Notepad or Praat saved, in whichever encoding."""
    import chardet

    content = path.read_bytes()
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS.split())["encoding"]
    try:
        return SavedText(io.TextIOWrapper(io.BytesIO(content), found or "utf-8").read(), found or "utf-8")
    except UnicodeError as error:
        raise IsoglossError(f"{path}:1: not text in a known encoding. Save it as a text file in UTF-8.") from error


def read_text(path: Path) -> str:
    """The file's text, without a BOM and with any line ending as a newline."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise IsoglossError(f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from error


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(path)))
    except json.JSONDecodeError as error:
        raise IsoglossError(f"{path}:{error.lineno}: not valid JSON ({error.msg}). Restore the file.") from error


def read_record[T](path: Path, _kind: type[T]) -> T:
    """JSON that isogloss wrote from a TypedDict."""
    return cast(T, read_json(path))


def read_xml(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        line = getattr(error, "position", (1,))[0]
        raise IsoglossError(f"{path}:{line}: not valid XML ({error}). Restore or remove the file.") from error


def write_text(path: Path, text: str) -> None:
    """Write a hidden file and rename it, so that a reader never meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    staging.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
    os.replace(staging, path)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    write_text(path, "".join(f"{line}\n" for line in lines))


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n")
