"""Kaldi's data dir tools, on folders. Whatever they would overwrite goes to .backup/ first."""

import itertools
import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from isogloss.data.checks import (
    kaldi_problems,
    key_problems,
    load_data_dir,
    missing_files,
    speaker_order_problems,
    value_problems,
)
from isogloss.data.datadir import INVERSES, STANDARD_FILES, DataDir, Key
from isogloss.data.repair import combine, incomplete_utterances
from isogloss.data.selection import select, split
from isogloss.data.tables import read_keys, table_text, write_table
from isogloss.errors import IsoglossError, raise_problems
from isogloss.runtime.text import write_text

_WAIVERS = {"feats.scp": "--no-feats", "text": "--no-text", "wav.scp": "--no-wav"}
log = logging.getLogger(__name__)


def validate(path: Path, needed: Sequence[str], speaker_order: bool, printable: bool) -> None:
    data = DataDir.read(path)
    raise_problems(missing_files(data, path, ["utt2spk"]))
    absent = [f"{path / name} is missing. Add it, or pass {_WAIVERS[name]}." for name in needed if name not in data]
    raise_problems(absent + value_problems(data, path))
    raise_problems([*key_problems(data, path), *kaldi_problems(data, path, speaker_order, printable)])
    log.info("%s is a valid data dir of %d utterances", path, len(data["utt2spk"]))


def fix(path: Path, utterance_files: Sequence[str], speaker_files: Sequence[str]) -> None:
    extra = dict.fromkeys(utterance_files, Key.UTTERANCE) | dict.fromkeys(speaker_files, Key.SPEAKER)
    _write_complete(_read_with_sound_values(path, extra), path)


def split_dir(path: Path, parts: int, whole_speakers: bool) -> None:
    data = load_data_dir(path, needed=("utt2spk",))
    folder = path / f"split{parts}{'' if whole_speakers else 'utt'}"
    for number, part in enumerate(data.subsets(split(data, parts, whole_speakers)), start=1):
        _replace(folder / str(number), part)


def subset_by_count(source: Path, count: int, way: str, destination: Path) -> None:
    data = load_data_dir(source, needed=("utt2spk",))
    _write_subset(data, select(data, count, way), destination)


def subset_by_list(source: Path, listing: Path, lists_speakers: bool, destination: Path) -> None:
    data, listed = load_data_dir(source, needed=("utt2spk",)), set(read_keys(listing))
    owners = data.owners(Key.SPEAKER if lists_speakers else Key.UTTERANCE)
    unknown = listed - set(owners.values())
    if unknown == listed:
        raise IsoglossError(f"{listing} names nothing in {source}. Give one id a line.")
    if unknown:
        log.warning("%s lacks %d of the ids in %s, such as %s", source, len(unknown), listing, min(unknown))
    _write_subset(data, [utterance for utterance, owner in owners.items() if owner in listed], destination)


def combine_dirs(destination: Path, sources: Sequence[Path], extra_files: Sequence[str], then_fix: bool) -> None:
    extra = {name: Key.SPEAKER if name.startswith("spk2") else Key.UTTERANCE for name in extra_files}
    data, left_out = combine({path: _read_with_sound_values(path, extra) for path in sources})
    if left_out:
        log.warning("Left out %s, which some of the data dirs lack", ", ".join(left_out))
    _write_complete(data, destination) if then_fix else _replace(destination, data)


def _read_with_sound_values(path: Path, extra: dict[str, Key]) -> DataDir:
    data = DataDir.read(path, extra)
    raise_problems(missing_files(data, path, ["utt2spk"]) or value_problems(data, path))
    return data


def _write_subset(data: DataDir, utterances: list[str], destination: Path) -> None:
    _replace(destination, data.subset(utterances))
    log.info("%s holds %d of the %d utterances", destination, len(utterances), len(data["utt2spk"]))


def _write_complete(data: DataDir, path: Path) -> None:
    dropped = incomplete_utterances(data)
    kept = data.subset(name for name in data.utterances if name not in dropped)
    if not kept["utt2spk"]:
        raise IsoglossError(
            f"no utterance is in every file ({min(dropped.values())}). Check the ids; {path} is as it was."
        )
    backup = _replace(path, kept, always_back_up=bool(dropped))
    if dropped:
        write_table(backup / "dropped", dropped)
        log.warning("Dropped %d utterances. %s gives the reasons", len(dropped), backup / "dropped")
    log.info("%s holds %d utterances", path, len(kept["utt2spk"]))
    raise_problems(speaker_order_problems(kept, path))


def _replace(path: Path, data: DataDir, always_back_up: bool = False) -> Path:
    """Make `path` hold these tables and no other standard ones. Returns the backup's folder."""
    new = {name: table_text(table) for name, table in data.with_inverses().items()}
    old = [name for name in {*STANDARD_FILES, *INVERSES, *new} if (path / name).exists()]
    backup = path / ".backup"
    # A second fix must not overwrite the only copy of the original.
    if backup.exists():
        backup = next(later for n in itertools.count(2) if not (later := path / ".backup" / str(n)).exists())
    if always_back_up or any(name not in new or (path / name).read_bytes() != new[name].encode() for name in old):
        backup.mkdir(parents=True)
        for name in old:
            shutil.copy2(path / name, backup / name)
    for name, text in new.items():
        write_text(path / name, text)
    for name in set(old) - new.keys():
        (path / name).unlink()
    return backup
