"""An utterance's alignment."""

from typing import NamedTuple

from isogloss.data.ctm import Mark


class Alignment(NamedTuple):
    """In seconds from the utterance's start."""

    phones: list[Mark]
    words: list[Mark]
    """Empty where the corpus's own labels give the phones."""
