"""Finding a corpus's files, wherever under its folder they were unpacked."""

import os
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path

from isogloss.audio.locations import is_command
from isogloss.audio.recording import AUDIO_SUFFIXES
from isogloss.runtime.digests import files_under, without_offset

# Kaldi's paths start from the recipe's folder, which holds data/train.
_FOLDERS_UP = 3


def files_in(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """At any depth and through links, in any letter case, without hidden files or macOS's copies."""
    names = (name for name in files_under(folder) if "__MACOSX/" not in name)
    return [folder / name for name in names if suffixes is None or os.path.splitext(name)[1].lower() in suffixes]


def stem_of(path: Path) -> str:
    """macOS stores names decomposed."""
    return unicodedata.normalize("NFC", path.stem)


def audio_by_stem(folder: Path) -> dict[str, Path]:
    """Of one stem in several formats, WAV is taken first."""
    return {stem_of(path): path for path in _best_last(files_in(folder, AUDIO_SUFFIXES))}


def _best_last(audio: Iterable[Path]) -> list[Path]:
    return sorted(audio, key=lambda path: -AUDIO_SUFFIXES.index(path.suffix.lower()))


def best_formats(audio: Iterable[Path]) -> list[Path]:
    """Files of one stem in one folder are one recording, such as a video and its sound. The best is kept."""
    audio = list(audio)
    best = {os.path.splitext(path)[0]: path for path in _best_last(audio)}
    return [path for path in audio if best[os.path.splitext(path)[0]] is path]


def anchor_paths(tables: dict[str, dict[str, str]], data_dir: Path) -> None:
    """Jobs run in the workdir, so a relative path is looked for from the data dir and the folders above it."""
    for table in (tables.get(name, {}) for name in ("wav.scp", "labels.scp")):
        for key, location in table.items():
            if location and not location.startswith("/") and not is_command(location):
                folders, file = [data_dir, *data_dir.parents[:_FOLDERS_UP]], without_offset(location)[0]
                table[key] = str(next((one for one in folders if (one / file).is_file()), data_dir) / location)
