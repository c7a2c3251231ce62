"""Audio in [split/]variety/[speaker/]file folders."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from item import SPLITS, Item

# A folder of such a name says nothing, at whatever depth.
_CONTAINERS = {"wav", "wavs", "audio", "audios", "sound", "sounds", "recordings", "clips", "media", "flac", "mp3"}
_NEARLY_ALL = 0.8

type _Places = dict[Path, list[str]]


class Folders(NamedTuple):
    items: list[Item]
    strays: dict[Path, str]
    """Recordings that do not fit the others' layout, with the reason."""
    layout: str


def read_folders(corpus: Path, audio: Sequence[Path]) -> Folders:
    """The layout is that of most files, so that a stray one changes nothing."""
    places = {path: list(path.parts[len(corpus.parts) : -1]) for path in audio}
    places, top = _under_wrappers(places)
    split_of = {
        path: SPLITS[names[0].lower()] for path, names in places.items() if names and names[0].lower() in SPLITS
    }
    if by_split := 2 * len(split_of) > len(places):
        places = {path: places[path][1:] for path in split_of}
    places = {path: [name for name in names if name.lower() not in _CONTAINERS] for path, names in places.items()}
    placed = _without_loose_files({path: names for path, names in places.items() if names})
    layout = "/".join(
        [*top, *["SPLIT"] * by_split, "VARIETY", *["SPEAKER"] * any(n[1:] for n in placed.values()), "FILE"]
    )
    items = [
        Item(str(path), path, names[0], "".join(names[1:2]), split=split_of[path] if by_split else "")
        for path, names in placed.items()
    ]
    reason = f"it does not lie as {layout} like the others, and no table names it"
    return Folders(items, {path: reason for path in audio if path not in placed}, layout)


def _under_wrappers(places: _Places) -> tuple[_Places, list[str]]:
    """A folder that holds all the varieties is passed through."""
    top: list[str] = []
    while sizes := Counter(names[0] for names in places.values() if names):
        ((name, size),) = sizes.most_common(1)
        inside = {path: names[1:] for path, names in places.items() if names[:1] == [name]}
        outside = [names for path, names in places.items() if names and path not in inside]
        # What lies beside it must not look like a smaller variety.
        is_deep = 2 * sum(len(names) > 1 for names in inside.values()) > size > _NEARLY_ALL * len(places)
        has_several = len({names[0] for names in inside.values() if names}) > 1 and size > 3
        are_strays = all(len(names) == 1 for names in outside) and (is_deep or (len(outside) == 1 and has_several))
        is_container = name.lower() in _CONTAINERS and 2 * size > len(places)
        if outside and (name.lower() in SPLITS or not (are_strays or is_container)):
            break
        places, top = inside, [*top, name]
    return places, top


def _without_loose_files(places: _Places) -> _Places:
    """Where files lie in speakers' folders, one beside these is nobody's, and one alone in a folder is no variety."""
    with_speaker, sizes = Counter(n[0] for n in places.values() if n[1:]), Counter(n[0] for n in places.values())
    have_speakers = 2 * with_speaker.total() > len(places)
    return {
        path: names
        for path, names in places.items()
        if names[1:] or not (2 * with_speaker[names[0]] > sizes[names[0]] or (have_speakers and sizes[names[0]] == 1))
    }
