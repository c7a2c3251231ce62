"""Score files: a table with a header of class names, or Kaldi's three columns."""

import csv
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isogloss.data.tables import locate, numbered_rows
from isogloss.errors import IsoglossError, raise_problems
from isogloss.runtime.text import read_saved_text, write_lines

type _Row = tuple[int, list[str]]

_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?|[-+]?inf|nan|", re.IGNORECASE)


class _Entries(NamedTuple):
    """A file's scores, one after another."""

    lines: np.ndarray
    utterances: np.ndarray
    classes: np.ndarray
    texts: list[str]


class Scores(NamedTuple):
    classes: list[str]
    values: np.ndarray
    """[utterances in key order, classes]"""


def write_scores(path: Path, utterances: Sequence[str], scores: Scores) -> None:
    rows = (" ".join([key, *(f"{x:.8g}" for x in row)]) for key, row in zip(utterances, scores.values, strict=True))
    write_lines(path, [" ".join(scores.classes), *rows])


def read_score_rows(path: Path, utterances: Sequence[str]) -> np.ndarray:
    """Some rows of what `write_scores` wrote."""
    rows = {key: rest.split() for _, key, rest in numbered_rows(path)}
    try:
        return np.array([rows[utterance] for utterance in utterances], float)
    except (KeyError, ValueError) as error:
        raise IsoglossError(
            f"{path} was made with other data or settings. Give those, or train it again (--stage 12)."
        ) from error


def read_scores(path: Path, truth: Mapping[str, str], truth_path: Path) -> Scores:
    """Every utterance of `truth` must have one finite score for every class, and nothing else may have any."""
    rows = _rows(path)
    if len(rows) < 2:
        raise IsoglossError(f"{path}:1: no scores. Give a header of class names, then `utterance scores...` lines.")
    number, first = rows[0]
    # In three columns, a line names an utterance and a class. A header names classes alone.
    is_kaldi = (
        len(first) == 3 and not truth.keys().isdisjoint(first[:2]) and not set(truth.values()).isdisjoint(first[:2])
    )
    if not is_kaldi and first[0] in truth:
        raise IsoglossError(f"{path}:{number}: the header is missing. Put a line of class names first.")
    entries = _three_columns(path, rows, truth) if is_kaldi else _table(path, rows)
    utterances, labels = sorted(truth), sorted(set(truth.values()))
    row, column, values = _places(entries.utterances, utterances), _places(entries.classes, labels), _numbers(entries)
    cell = np.where((row < 0) | (column < 0), -1, row * len(labels) + column)
    repeated = cell >= 0
    repeated[np.unique(cell, return_index=True)[1]] = False
    problems = []
    for n in np.flatnonzero((row < 0) | repeated | ~np.isfinite(values)):
        place, utterance = f"{path}:{entries.lines[n]}", entries.utterances[n]
        if row[n] < 0:
            problems.append(f"{place}: {utterance} is not in {truth_path}. Remove it, or label it.")
        elif repeated[n]:
            problems.append(f"{place}: {utterance} is scored again. Keep one of its lines.")
        else:
            problems.append(f"{place}: {entries.texts[n]!r} is not a finite number with a decimal point. Correct it.")
    raise_problems(list(dict.fromkeys(problems)))
    unknown: dict[str, int] = {}
    for n in np.flatnonzero(column < 0):
        unknown.setdefault(entries.classes[n], entries.lines[n] if is_kaldi else number)
    remedy = "Correct or remove that class."
    raise_problems([f"{path}:{n}: no utterance of {truth_path} is {name}. {remedy}" for name, n in unknown.items()])
    found = np.full((len(utterances), len(labels)), np.nan)
    found[row, column] = values
    lacking = {
        utterances[n]: f"{utterances[n]} has no score in {path} for {labels[np.isnan(found[n]).argmax()]}. Add it."
        for n in np.flatnonzero(np.isnan(found).any(1))
    }
    raise_problems(locate(truth_path, lacking))
    return Scores(labels, found)


def _rows(path: Path) -> list[_Row]:
    """Fields are parted by spaces, or by commas, semicolons or tabs if the first line's are."""
    lines = [(number, line) for number, line in enumerate(read_saved_text(path).text.split("\n"), 1) if line.strip()]
    marks = [mark for mark in ",;\t" if lines and mark in lines[0][1]]
    if marks in ([], ["\t"]) and not (marks and lines[0][1].startswith(("\t", '"'))):
        return [(number, line.split()) for number, line in lines]
    try:
        reader = csv.reader((line.rstrip() for _, line in lines), delimiter=marks[-1], skipinitialspace=True)
        rows = [(number, fields) for (number, _), fields in zip(lines, reader, strict=True) if any(fields)]
    except (csv.Error, ValueError) as error:
        raise IsoglossError(f"{path}:1: its quotes do not pair up. Check them.") from error
    # pandas numbers the rows in a column without a name, before the column of utterances.
    is_numbered = rows[1:] and not rows[0][1][0] and all(fields[0].isdecimal() and fields[1:] for _, fields in rows[1:])
    has_names = is_numbered and not _NUMBER.fullmatch(rows[1][1][1])
    return [(number, fields[1:]) for number, fields in rows] if has_names else rows


def _table(path: Path, rows: list[_Row]) -> _Entries:
    """The header may also name the first column."""
    (line, header), *body = rows
    classes = header[1:] if len(header) == len(body[0][1]) else header
    if len(set(classes)) < len(classes):
        raise IsoglossError(f"{path}:{line}: a class is named twice. Keep one of its columns.")
    for number, fields in body:
        if (count := len(fields) - 1) != len(classes):
            raise IsoglossError(
                f"{path}:{number}: {count} scores for {len(classes)} classes. Give one each, with spaces between."
            )
    return _Entries(
        np.repeat([number for number, _ in body], len(classes)),
        np.array([fields[0] for _, fields in body], object).repeat(len(classes)),
        np.tile(np.array(classes, object), len(body)),
        [text for _, fields in body for text in fields[1:]],
    )


def _three_columns(path: Path, rows: list[_Row], truth: Mapping[str, str]) -> _Entries:
    """Kaldi puts the class first. The utterance first is taken too."""
    if faulty := next((number for number, fields in rows if len(fields) != 3), None):
        raise IsoglossError(f"{path}:{faulty}: write `class utterance score`.")
    utterance = int(sum(fields[0] in truth for _, fields in rows) <= len(rows) / 2)
    utterances, classes = (np.array([fields[n] for _, fields in rows], object) for n in (utterance, 1 - utterance))
    return _Entries(np.array([number for number, _ in rows]), utterances, classes, [fields[2] for _, fields in rows])


def _places(names: np.ndarray, known: list[str]) -> np.ndarray:
    """Each name's place among the known ones, or -1."""
    place = {name: number for number, name in enumerate(known)}
    return np.array([place.get(name, -1) for name in names.tolist()], int)


def _numbers(entries: _Entries) -> np.ndarray:
    """NaN stands for a text that is no number."""

    def number(text: str) -> float:
        try:
            return float(text)
        except ValueError:
            return math.nan

    return np.fromiter(map(number, entries.texts), float, len(entries.texts))
