"""A corpus's other columns, such as site or recorder: in the audit, and in a table of all utterances."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from isogloss.data.audit import Cell, Check, category_check
from isogloss.data.datadir import DataDir, Key
from isogloss.data.sheets import write_sheet
from isogloss.data.tables import Table

_CHECKED_ELSEWHERE = ("sex", "age", "session")
_MOST_COLUMNS, _MOST_VALUES, _MOST_CODES = 30, 30, 6


def column_checks(data: DataDir, columns: Mapping[str, Table]) -> Iterator[Check]:
    """Of the columns that describe speakers, and that several speakers share a value of."""
    for name in [name for name in columns if name not in _CHECKED_ELSEWHERE][:_MOST_COLUMNS]:
        values: dict[Cell, set[str]] = {}
        for utterance in columns[name].keys() & data["utt2spk"].keys():
            cell = data["utt2lang"][utterance], data["utt2spk"][utterance]
            values.setdefault(cell, set()).add(columns[name][utterance].casefold())
        value_of = _in_thirds({cell: min(own) for cell, own in sorted(values.items())})
        is_of_speakers = all(len(own) == 1 for own in values.values())
        if is_of_speakers and 1 < len(set(value_of.values())) <= min(len(value_of) / 2, _MOST_VALUES):
            yield category_check(f"column {name}", value_of)


def _in_thirds(value_of: dict[Cell, str]) -> dict[Cell, str]:
    """If they are measures, and not codes."""
    try:
        numbers = np.array([float(value.replace(",", ".")) for value in value_of.values()])
    except ValueError:
        return value_of
    if len(set(numbers)) <= _MOST_CODES or not np.isfinite(numbers).all():
        return value_of
    thirds = np.searchsorted(np.quantile(numbers, [1 / 3, 2 / 3]), numbers)
    return {
        cell: f"the {('lowest', 'middle', 'highest')[third]} third"
        for cell, third in zip(value_of, thirds, strict=True)
    }


def write_utterances(path: Path, data: DataDir, splits: Mapping[str, DataDir], columns: Mapping[str, Table]) -> None:
    speaker_of = data["utt2spk"]
    of_speakers = {"sex": data.sexes, "age": data.tables.get("spk2age", {})}
    tables = {
        "speaker": speaker_of,
        "variety": data["utt2lang"],
        "recording": data.owners(Key.RECORDING),
        "split": {utterance: name for name, split in splits.items() for utterance in split["utt2spk"]},
        "seconds": data.tables.get("utt2dur", {}),
        "text": data.tables.get("text", {}),
    }
    tables |= {name: {u: own[s] for u, s in speaker_of.items() if s in own} for name, own in of_speakers.items()}
    for name, values in columns.items():
        is_taken = name == "utterance" or (name in tables and name not in of_speakers)
        tables[f"{name}_column" if is_taken else name] = values
    tables = {name: table for name, table in tables.items() if table}
    rows = ([utterance, *(table.get(utterance, "") for table in tables.values())] for utterance in data.utterances)
    write_sheet(path, ["utterance", *tables], rows)
