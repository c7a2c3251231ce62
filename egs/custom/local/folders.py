"""Audio in [split/]variety/[speaker/]file folders."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from item import SPLITS, Item

from isogloss.data.labels import label_id
from isogloss.data.tables import Table


def folder_items(audio: Sequence[Path], dropped: Table) -> Iterator[Item]:
    """Folders that hold all the audio, such as wav/, say nothing and are passed over."""
    top = Path(os.path.commonpath([path.parent for path in audio]))
    places = {path: list(path.parent.relative_to(top).parts) for path in audio}
    by_split = all(folders[0].lower() in SPLITS for folders in places.values() if folders)
    for path, folders in places.items():
        split = SPLITS[folders.pop(0).lower()] if by_split and folders else ""
        if folders:
            yield Item(str(path), path, folders[0], "".join(folders[1:2]), split=split)
        else:
            dropped[label_id(str(path.relative_to(top)))] = (
                "it lies in no variety's folder, and there is no metadata.csv"
            )
