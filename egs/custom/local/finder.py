"""From a table's cell to the recordings that it means."""

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from isogloss.audio.recording import AUDIO_SUFFIXES
from isogloss.corpora.files import best_formats
from isogloss.data.labels import label_id
from isogloss.data.tier_roles import name_key


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class FileFinder:
    """A cell may be a path from any system, in any letter case, and may lack its first folders or its suffix."""

    def __init__(self, corpus: Path, folder: Path, audio: Iterable[Path]) -> None:
        """`folder` is the table's."""
        self._folder, self._audio, self._depth = folder, {str(path): path for path in audio}, len(corpus.parts)
        self._by_ending: dict[tuple[str, ...], list[Path]] = {}
        self._by_whole: dict[tuple[str, ...], list[Path]] = {}
        for path in self._audio.values():
            folders = [folded(part) for part in path.parts[self._depth : -1]]
            for name in (folded(path.name), folded(path.stem)):
                self._by_whole.setdefault((*folders, name), []).append(path)
                for first in range(len(folders) + 1):
                    self._by_ending.setdefault((*folders[first:], name), []).append(path)

    def __call__(self, cell: str) -> list[Path]:
        exact = os.path.normpath(os.path.join(self._folder, cell.replace("\\", "/")))
        if exact in self._audio or (exact.lower().endswith(AUDIO_SUFFIXES) and os.path.isfile(exact)):
            return [self._audio.get(exact) or Path(exact)]
        written = PureWindowsPath(cell)
        parts = tuple(folded(part) for part in written.parts)
        if not written.anchor:
            return best_formats(self._by_ending.get(parts, []))
        # A path from another machine ends with the file's place in the corpus.
        places = (self._by_whole.get(parts[first:]) for first in range(max(len(parts) - 40, 0), len(parts)))
        return best_formats(next(filter(None, places), []))


class SpeakerFinder:
    """A speaker's recordings lie in a folder of that name, or have names that start with it."""

    def __init__(self, corpus: Path, audio: Iterable[Path], speakers: Iterable[str]) -> None:
        known, self._found = set(map(name_key, speakers)) - {""}, dict[str, list[tuple[Path, set[str]]]]()
        for path in best_formats(audio):
            folders, words = [*map(name_key, path.parts[len(corpus.parts) : -1])], label_id(path.stem).split("_")
            starts = [name_key("".join(words[:end])) for end in range(len(words), 0, -1)]
            if speaker := next((name for name in [*reversed(folders), *starts] if name in known), None):
                self._found.setdefault(speaker, []).append((path, set(folders)))

    def __call__(self, speaker: str, variety: str) -> list[Path]:
        """Where some lie under the variety's name, the others are a namesake's."""
        found = self._found.get(name_key(speaker), [])
        return [path for path, folders in found if name_key(variety) in folders] or [path for path, _ in found]
