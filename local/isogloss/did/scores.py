"""Score files: a table with a header of class names, or Kaldi's three columns."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isogloss.data.tables import locate, numbered_rows
from isogloss.errors import IsoglossError, raise_problems
from isogloss.runtime.text import write_lines

type _Row = tuple[int, list[str]]
type _Entry = tuple[int, str, str, str]
"""A line's number, an utterance, a class and a score."""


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
    rows = [(number, [key, *rest.split()]) for number, key, rest in numbered_rows(path)]
    if len(rows) < 2:
        raise IsoglossError(f"{path}:1: no scores. Give a header of class names, then `utterance scores...` lines.")
    number, first = rows[0]
    # In three columns, a line names an utterance and a class. A header names classes alone.
    is_kaldi = (
        len(first) == 3 and not truth.keys().isdisjoint(first[:2]) and not set(truth.values()).isdisjoint(first[:2])
    )
    if not is_kaldi and first[0] in truth:
        raise IsoglossError(f"{path}:{number}: the header is missing. Put a line of class names first.")
    found: dict[str, dict[str, float]] = {utterance: {} for utterance in truth}
    classes: dict[str, int] = {}
    problems = []
    for number, utterance, name, text in _three_columns(path, rows, truth) if is_kaldi else _table(path, rows):
        classes.setdefault(name, number)
        if utterance not in found:
            problems.append(f"{path}:{number}: {utterance} is not in {truth_path}. Remove it, or label it.")
        elif name in found[utterance]:
            problems.append(f"{path}:{number}: {utterance} is scored again. Keep one of its lines.")
        elif not (_is_number(text) and math.isfinite(float(text))):
            problems.append(f"{path}:{number}: {text!r} is not a finite number with a decimal point. Correct it.")
        else:
            found[utterance][name] = float(text)
    raise_problems(list(dict.fromkeys(problems)))
    labels = set(truth.values())
    unknown = [name for name in classes if name not in labels]
    raise_problems(
        [
            f"{path}:{classes[name] if is_kaldi else rows[0][0]}: no utterance of {truth_path} is {name}. "
            "Correct or remove that class."
            for name in unknown
        ]
    )
    lacking = {
        u: f"{u} has no score in {path} for {min(labels - given.keys())}. Add it."
        for u, given in found.items()
        if len(given) < len(labels)
    }
    raise_problems(locate(truth_path, lacking))
    return Scores(sorted(labels), np.array([[found[u][name] for name in sorted(labels)] for u in sorted(found)]))


def _table(path: Path, rows: list[_Row]) -> Iterator[_Entry]:
    """The header may also name the first column."""
    (line, header), *body = rows
    classes = header[1:] if len(header) == len(body[0][1]) else header
    if len(set(classes)) < len(classes):
        raise IsoglossError(f"{path}:{line}: a class is named twice. Keep one of its columns.")
    for number, (utterance, *scores) in body:
        if len(scores) != len(classes):
            raise IsoglossError(
                f"{path}:{number}: {len(scores)} scores for {len(classes)} classes. Give one each, with spaces between."
            )
        yield from ((number, utterance, name, score) for name, score in zip(classes, scores, strict=True))


def _three_columns(path: Path, rows: list[_Row], truth: Mapping[str, str]) -> Iterator[_Entry]:
    """Kaldi puts the class first. The utterance first is taken too."""
    utterance = int(sum(fields[0] in truth for _, fields in rows) <= len(rows) / 2)
    for number, fields in rows:
        if len(fields) != 3:
            raise IsoglossError(f"{path}:{number}: write `class utterance score`.")
        yield number, fields[utterance], fields[1 - utterance], fields[2]


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
