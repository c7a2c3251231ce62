"""Which recording each annotation belongs to."""

import itertools
from collections.abc import Collection, Iterable
from pathlib import Path

from account import Account
from finder import folded

from isogloss.audio.recording import AUDIO_SUFFIXES
from isogloss.data.elan import linked_media
from isogloss.errors import IsoglossError

_SUFFIXES = (".textgrid", ".eaf", ".lab", ".phn", ".txt")


def pair_files(
    files: Iterable[Path], audio: Iterable[Path], used: Collection[Path], account: Account
) -> dict[Path, dict[str, Path]]:
    """Each recording's files by suffix: beside it, or else of its name in other folders, or linked to it in ELAN."""
    recordings = _Recordings([*audio, *used], len(account.corpus.parts))
    beside, elsewhere = dict[Path, dict[str, Path]](), dict[tuple[Path, str], list[Path]]()
    for path in files:
        if (suffix := path.suffix.lower()) not in _SUFFIXES or path in account.used:
            continue
        names = [_bare(path.stem)]
        if suffix == ".eaf" and not recordings.fitting(names[0], path):
            names = _linked(path)
        fitting = next(filter(None, (recordings.fitting(name, path) for name in names)), [])
        if len(fitting) == 1 and (fitting[0].parent, folded(fitting[0].stem)) == (path.parent, _bare(path.stem)):
            beside.setdefault(fitting[0], {}).setdefault(suffix, path)
        elif len(fitting) == 1:
            elsewhere.setdefault((fitting[0], suffix), []).append(path)
        if len(fitting) == 1 and fitting[0] not in used:
            fitting = []
        unclear = "it is not clearly one recording's, or that has another such file; put it beside its audio"
        account.passed_over.setdefault(path, unclear if fitting else "no recording in use has its name")
    for (recording, suffix), paths in elsewhere.items():
        if len(paths) == 1:
            beside.setdefault(recording, {}).setdefault(suffix, paths[0])
    return beside


class _Recordings:
    def __init__(self, audio: Iterable[Path], depth: int) -> None:
        self._depth, self._by_name = depth, dict[tuple[str, str], list[Path]]()
        self._by_place = {(path.parts[:-1], folded(path.stem)): path for path in audio}
        for (_, name), path in self._by_place.items():
            for folder in {"", *self._folders_of(path)}:
                self._by_name.setdefault((name, folder), []).append(path)
        self._folders = {folder for _, folder in self._by_name}

    def fitting(self, name: str, annotation: Path) -> list[Path]:
        """One under a speaker's name is of that speaker's recording, wherever the two folders lie."""
        if beside := self._by_place.get((annotation.parts[:-1], name)):
            return [beside]
        telling = self._folders_of(annotation) & self._folders
        fewest = min((self._by_name.get((name, folder), []) for folder in {"", *telling}), key=len)
        return list(itertools.islice((path for path in fewest if telling <= self._folders_of(path)), 2))

    def _folders_of(self, path: Path) -> set[str]:
        return set(map(folded, path.parts[self._depth : -1]))


def _bare(stem: str) -> str:
    """a.wav.txt is of a.wav."""
    return folded(stem.rpartition(".")[0] if stem.lower().endswith(AUDIO_SUFFIXES) else stem)


def _linked(path: Path) -> list[str]:
    try:
        return [_bare(name) for name in linked_media(path)]
    except IsoglossError:
        return []
