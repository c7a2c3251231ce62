"""Making the tables of a data dir agree, and joining several."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from isogloss.data.datadir import PARTIAL_FILES, DataDir, Key, Segment
from isogloss.data.tables import Table, locate
from isogloss.errors import raise_problems


def incomplete_utterances(data: DataDir) -> dict[str, str]:
    """The utterances that some file lacks, each with the reason."""
    whole = {name: table for name, table in data.tables.items() if name not in PARTIAL_FILES}
    tables = {name: table for name, table in whole.items() if data.key_of(name) is Key.UTTERANCE}
    everyone = set().union(*tables.values(), () if "segments" in data else data.tables.get("wav.scp", ()))
    reasons: dict[str, str] = {}
    for name, table in whole.items():
        kind = data.key_of(name)
        owners = {} if name in tables else data.owners(kind)
        for utterance in everyone - reasons.keys():
            if (key := owners.get(utterance, utterance)) not in table:
                reasons[utterance] = f"{name} has no line for {key}"
    return reasons


def combine(sources: Mapping[Path, DataDir]) -> tuple[DataDir, list[str]]:
    """One data dir from several, and the files left out because some source lacks them."""
    parts = list(sources.values())
    _fill_in(parts, "utt2uniq", "{0}")
    _fill_in(parts, "segments", "{1}")
    for name in PARTIAL_FILES:
        for part in parts if any(name in part for part in parts) else ():
            part.tables.setdefault(name, {})
    everywhere = [name for name in parts[0].tables if all(name in part for part in parts)]
    tables: dict[str, Table] = {name: {} for name in everywhere}
    for path, part in sources.items():
        for name, joined in tables.items():
            clashes = [key for key, value in part[name].items() if joined.setdefault(key, value) != value]
            complaints = {key: f"{key} has another value in an earlier data dir. Rename one." for key in clashes}
            exists = (path / name).exists()
            raise_problems(locate(path / name, complaints) if exists else [f"{path}: {c}" for c in complaints.values()])
    return DataDir(tables, parts[0].extra_files), sorted({name for part in parts for name in part.tables} - {*tables})


def _fill_in(parts: Sequence[DataDir], name: str, template: str) -> None:
    """Where only some parts have the file, the others' utterances stand for themselves."""
    if any(name in part for part in parts):
        for part in [part for part in parts if name not in part]:
            ends = {key: float(value) for key, value in part.tables.get("utt2dur", {}).items()}
            part.tables[name] = {key: template.format(key, Segment(key, 0, ends.get(key))) for key in part.utterances}
