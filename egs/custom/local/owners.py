"""Which of a recording's tiers are whose. An interviewer never passes for the variety."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from item import Item

from isogloss.data.ctm import Mark
from isogloss.data.tier_roles import Reading, Role, name_key, read_roles
from isogloss.data.tiers import Tier, in_order

SPEECH = (Role.UTTERANCES, Role.WORDS, Role.PHONES, Role.NUMBERS)
_INTERVIEWER = re.compile(r"(interviewer(in)?|int|iv|ivr|ivw|fieldworker|researcher|experimenter|investigator)\d*")


class Owners:
    def __init__(self, tiers: Sequence[Tier], items: Sequence[Item], patterns: Sequence[str]) -> None:
        """`items` are the recording's rows, and `patterns` are corpus.tiers."""
        self._items, self._patterns = items, [pattern.casefold() for pattern in patterns]
        self.speakers = {name_key(item.speaker): item.speaker for item in items}
        self.readings = list(_by_turns(read_roles(tiers, self.speakers.values())))
        self.chosen = {
            one.tier.name
            for one in self.readings
            if any(fnmatchcase(one.tier.name.casefold(), pattern) for pattern in self._patterns)
        }
        if not any(one.role is Role.PHONES for one in self.readings if one.tier.name in self.chosen):
            self.readings = [
                one._replace(role=Role.UTTERANCES) if one.tier.name in self.chosen else one for one in self.readings
            ]

    def of_items(self) -> list[tuple[str, Item]] | None:
        """Each row with the owner of its tiers. None if that is unclear."""
        if self._patterns and not self.chosen and any(one.role is Role.UTTERANCES for one in self.readings):
            return None
        speech = [r for r in self.readings if r.role in SPEECH and (r.tier.name in self.chosen or not self.chosen)]
        owners = {one.owner for one in speech} - {""}
        if owners & self.speakers.keys():
            return [(name_key(item.speaker), item) for item in self._items]
        if len(self.speakers) > 1:
            are_placed = all(not item.is_whole or item.channel is not None for item in self._items)
            return [("", item) for item in self._items] if not speech or (are_placed and not owners) else None
        names = {one.owner: one.tier.participant for one in speech if one.owner and one.tier.participant}
        if self.chosen:
            speakers = sorted({one.owner for one in speech})
            return [(o, item._replace(speaker=names.get(o) or item.speaker)) for o in speakers for item in self._items]
        candidates = [owner for owner in owners if not _INTERVIEWER.fullmatch(owner)]
        sole, has_shared = next(iter(candidates), ""), any(not one.owner for one in speech)
        # A tier of an unknown name, beside one named as the transcript, may be anything.
        has_rival = sole and {"", sole} <= {one.owner for one in speech if one.role is Role.UTTERANCES}
        if len(candidates) > 1 or has_rival or (owners and not sole and not has_shared):
            return None
        return [(sole, item._replace(speaker=item.speaker or names.get(sole, ""))) for item in self._items]

    def tiers_of(self, owner: str) -> dict[Role, list[Reading]]:
        """A speaker's own tiers come before shared ones."""
        own, shared = ([one for one in self.readings if one.owner == whose] for whose in (owner, ""))
        # Shared utterances may be anyone's.
        if owner and (len(self.speakers) > 1 or any(one.role is Role.WORDS for one in own)):
            shared = [one for one in shared if one.role not in (Role.UTTERANCES, Role.NUMBERS)]
        return {role: self._best(own, role) or self._best(shared, role) for role in SPEECH}

    def others_than(self, owner: str) -> list[Reading]:
        return [one for one in self.readings if one.owner not in ("", owner) and one.role in SPEECH]

    def _best(self, readings: Sequence[Reading], role: Role) -> list[Reading]:
        def rank(one: Reading) -> tuple[bool, ...]:
            return (True,) if one.tier.name in self.chosen else (False, one.is_named, not one.tier.parent)

        fitting = [one for one in readings if one.role is role]
        return [one for one in fitting if rank(one) == max(map(rank, fitting))]


def _by_turns(readings: list[Reading]) -> Iterator[Reading]:
    """A tier that says who speaks shares out the tiers that are no one's."""
    turns = next((one.tier for one in readings if one.role is Role.TURNS), None)
    for one in readings:
        if not turns or one.owner or one.role not in SPEECH:
            yield one
            continue
        marks: dict[str, list[Mark]] = {}
        for turn in turns.marks:
            marks.setdefault(name_key(turn.token), []).extend(one.tier.within(turn.start, turn.end))
        if unowned := set(one.tier.marks).difference(*marks.values()):
            marks["interviewer"] = [*marks.get("interviewer", ()), *unowned]
        for owner, own in marks.items():
            yield one._replace(owner=owner, tier=one.tier._replace(marks=in_order(own)))
