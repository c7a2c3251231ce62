"""One utterance of a user's corpus, under the user's own names."""

from pathlib import Path
from typing import NamedTuple

SPLITS = {"train": "train", "training": "train", "dev": "dev", "valid": "dev", "validation": "dev", "test": "test"}


class Item(NamedTuple):
    """What is unknown is empty."""

    origin: str
    """Where it was stated, for messages."""
    audio: Path
    variety: str
    speaker: str = ""
    group: str = ""
    sex: str = ""
    split: str = ""
    text: str = ""
    start: float = 0.0
    end: float | None = None
    channel: int | None = None
    place: str = ""
    labels: Path | None = None
    """Its file of phone times."""
    tier: str = ""
    """The one of `labels` that holds them."""
    age: str = ""
    session: str = ""
    columns: tuple[tuple[str, str], ...] = ()
    """The table's other cells."""

    @property
    def is_whole(self) -> bool:
        return (self.start, self.end) == (0, None)
