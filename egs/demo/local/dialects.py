"""The planted truth: a standard, and four dialects in two families."""

from collections.abc import Sequence
from typing import NamedTuple

from phonemes import Phoneme


class Change(NamedTuple):
    old: str
    new: str
    """An asterisk deletes."""
    position: str = "any"
    """In the word: initial, final or any."""
    before: tuple[str, ...] = ()
    """The phones, one of which must follow in the word."""

    def applies(self, phones: Sequence[str], index: int) -> bool:
        in_position = {"any": True, "initial": index == 0, "final": index == len(phones) - 1}[self.position]
        following = phones[index + 1] if index + 1 < len(phones) else None
        return phones[index] == self.old and in_position and (not self.before or following in self.before)


class Dialect(NamedTuple):
    family: str
    changes: tuple[Change, ...]

    def say(self, word: Sequence[Phoneme]) -> list[Phoneme]:
        """Changes all look at the standard form, so none feeds another."""
        phones, said = [phoneme.phone for phoneme in word], []
        for index, phoneme in enumerate(word):
            new = next((change.new for change in self.changes if change.applies(phones, index)), phoneme.phone)
            said += [] if new == "*" else [phoneme._replace(phone=new)]
        return said


_NORTH = (Change("æ", "ɑː"), Change("ð", "d"), Change("s", "ʃ", before=("p", "t", "k")), Change("ʌ", "ʊ"))
_SOUTH = (Change("eɪ", "aɪ"), Change("f", "v", "initial"), Change("ɪ", "ɛ"), Change("θ", "s"))
DIALECTS = {
    "standard": Dialect("standard", ()),
    "north_hill": Dialect("north", (*_NORTH, Change("w", "v"), Change("d", "t", "final"))),
    "north_coast": Dialect("north", (*_NORTH, Change("h", "*", "initial"), Change("iː", "eɪ"))),
    "south_vale": Dialect("south", (*_SOUTH, Change("s", "z", "initial"), Change("ɒ", "uː"))),
    "south_isle": Dialect("south", (*_SOUTH, Change("ɹ", "l"), Change("n", "ŋ", "final"))),
}
