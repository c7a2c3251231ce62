"""From a recording's tiers to its listed speakers' utterances. An interviewer never passes for the variety."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from account import Account
from item import Item

from isogloss.data.ctm import Mark
from isogloss.data.tier_roles import Reading, Role, name_key, read_roles
from isogloss.data.tiers import Tier, in_order

_INTERVIEWER = re.compile(r"(interviewer(in)?|int|iv|ivr|ivw|fieldworker|researcher|experimenter|investigator)\d*")
_SPEECH = (Role.UTTERANCES, Role.WORDS, Role.PHONES, Role.NUMBERS)
# What FAVE, MFA and WebMAUS put between words.
_PAUSE = re.compile(r"sp|sil|<sil>|<eps>|<p:?>|<usb>|<nib>|\{(NS|BR|LG|CG|LS|SL)\}|[_#]")
_LONGEST_PAUSE, _LONGEST_STRETCH = 0.5, 30


class Turns:
    """`items` are the rows of one recording."""

    def __init__(
        self, source: Path, tiers: Sequence[Tier], items: Sequence[Item], patterns: Sequence[str], account: Account
    ) -> None:
        self._source, self._tiers, self._items, self._account = source, tiers, items, account
        self._speakers = {name_key(item.speaker): item.speaker for item in items}
        readings = list(_by_turns(read_roles(tiers, self._speakers.values())))
        self._readings, self._chosen = _with_chosen(readings, patterns)
        self._is_choice_void = (
            bool(patterns)
            and not self._chosen
            and any(r.role is not Role.PHONES and r.role is not Role.WORDS for r in readings)
        )
        self._taken: set[tuple[str, str]] = set()

    def cut(self, may_cut: bool, has_text: bool) -> list[Item]:
        """The items with their words and phone tiers. Unless `may_cut`, they keep their times."""
        owned = self._owned()
        if may_cut and (owned is None or self._is_choice_void):
            return self._unclear()
        found: list[Item] = []
        for owner, item, tiers in self._with_tiers(owned or []):
            if may_cut and len(tiers[Role.UTTERANCES]) > 1 and not self._chosen:
                return self._unclear()
            found += self._of_speaker(owner, item, tiers, may_cut, has_text or bool(item.text))
        self._report(may_cut)
        return found if may_cut or owned else list(self._items)

    def _owned(self) -> list[tuple[str, Item]] | None:
        speech = [one for one in self._chosen or self._readings if one.role in _SPEECH]
        owners = {one.owner for one in speech} - {""}
        if owners & self._speakers.keys():
            return [(name_key(item.speaker), item) for item in self._items]
        if len(self._speakers) > 1:
            is_told = not speech or (not owners and all(not i.is_whole or i.channel is not None for i in self._items))
            return [("", item) for item in self._items] if is_told else None
        names = {one.owner: one.tier.participant for one in speech if one.owner and one.tier.participant}
        if self._chosen:
            speakers = sorted({one.owner for one in speech})
            return [(o, i._replace(speaker=names.get(o) or i.speaker)) for o in speakers for i in self._items]
        candidates = [owner for owner in owners if not _INTERVIEWER.fullmatch(owner)]
        sole, has_shared = next(iter(candidates), ""), any(not one.owner for one in speech)
        # A tier of an unknown name, beside one named as the transcript, may be anything.
        texts = {one.owner for one in speech if one.role is Role.UTTERANCES}
        if len(candidates) > 1 or (owners and not sole and not has_shared) or (sole and {"", sole} <= texts):
            return None
        return [(sole, item._replace(speaker=item.speaker or names.get(sole, ""))) for item in self._items]

    def _with_tiers(self, owned: list[tuple[str, Item]]) -> Iterator[tuple[str, Item, dict[Role, list[Reading]]]]:
        """A speaker's own tiers come before shared ones, and those whose name tells their role before others."""
        by_owner: dict[str, dict[Role, list[Reading]]] = {}
        for owner, item in owned:
            if owner not in by_owner:
                own = [one for one in self._readings if one.owner == owner]
                shared = [one for one in self._readings if not one.owner]
                # Shared utterances may be anyone's.
                if owner and (len(self._speakers) > 1 or any(one.role is Role.WORDS for one in own)):
                    shared = [one for one in shared if one.role not in (Role.UTTERANCES, Role.NUMBERS)]
                by_owner[owner] = {role: self._best(own, role) or self._best(shared, role) for role in _SPEECH}
            yield owner, item, by_owner[owner]

    def _best(self, readings: Sequence[Reading], role: Role) -> list[Reading]:
        ranks = [((one.is_named, not one.tier.parent), one) for one in readings if one.role is role]
        best = max((rank for rank, _ in ranks), default=None)
        return [one for rank, one in ranks if rank == best or any(one is chosen for chosen in self._chosen)]

    def _of_speaker(
        self, owner: str, item: Item, tiers: dict[Role, list[Reading]], may_cut: bool, has_text: bool
    ) -> list[Item]:
        utterances, words, phones, numbers = (tiers[role] for role in _SPEECH)
        if len(phones) == 1:
            item = item._replace(labels=self._source, tier=self._take(phones[0]).name)
        are_others = any(one.owner not in ("", owner) and one.role in _SPEECH for one in self._readings)
        if may_cut and utterances:
            return [cut for one in utterances for cut in self._cuts(item, self._take(one), one.tier.marks)]
        if may_cut and (words or phones) and (words or phones)[0].owner and (are_others or owner in self._speakers):
            tier = self._take((words or phones)[0])
            stretches = _stretches(
                tier, [one.tier for one in self._readings if one.owner not in ("", owner) and one.role is Role.WORDS]
            )
            return self._cuts(item, tier, stretches if words else [mark._replace(token="") for mark in stretches])
        if may_cut and numbers and not words and (are_others or not has_text):
            tier = self._take(numbers[0])
            return self._cuts(item, tier, [mark._replace(token="") for mark in tier.marks])
        if may_cut and are_others and owner:
            self._account.exclude(item.audio, item.speaker, f"{self._source.name} has no tier of {item.speaker}")
            return []
        if not item.text and len(texts := words or utterances) == 1:
            marks = self._take(texts[0]).within(item.start, item.end)
            item = item._replace(text=" ".join(mark.token for mark in marks if not _PAUSE.fullmatch(mark.token)))
        return [item]

    def _cuts(self, item: Item, tier: Tier, marks: Sequence[Mark]) -> list[Item]:
        origin, cuts = f"{self._source}, tier {tier.name}", []
        timeless = [f"{text!r} has no times" for text in tier.untimed]
        for text, start, end in (mark for mark in marks if not _PAUSE.fullmatch(mark.token)):
            if end > max(start, 0):
                cuts.append(item._replace(origin=origin, text=text, start=max(start, 0), end=end))
            else:
                timeless.append(
                    f"{text!r} at {start:g} s {'lies before the audio' if end > start else 'has no length'}"
                )
        for number, reason in enumerate(timeless, start=1):
            self._account.exclude(
                item.audio, f"{tier.name} {number}", f"{self._source.name}, tier {tier.name}: {reason}"
            )
        return cuts

    def _take(self, reading: Reading) -> Tier:
        self._taken.add((reading.tier.name, reading.owner))
        return reading.tier

    def _unclear(self) -> list[Item]:
        self._account.problems.append(
            f"{self._source}: which tiers hold the utterances is unclear. Name each as its speaker in the table, or "
            f"set corpus.tiers to some of: {', '.join(tier.name for tier in self._tiers if tier.marks)}"
        )
        return []

    def _report(self, may_cut: bool) -> None:
        owners = {owner for _, owner in self._taken}
        names = "|".join(re.escape(name) for name in self._speakers.values() if name)
        for tier, role, owner, _ in self._readings:
            shown = re.sub(rf"(?<![^\W_])({names})(?![^\W_])", "SPEAKER", tier.name, flags=re.I) if names else tier.name
            if (tier.name, owner) in self._taken or role is Role.TURNS:
                self._account.tally(f"Tiers that give {role}", shown)
                self._account.used.add(self._source)
            elif role in _SPEECH and owner and owner not in owners:
                self._account.tally(
                    "Tiers of others, left out", f"{shown}, of {owner}" if owner not in name_key(shown) else shown
                )
                if may_cut and role in (Role.UTTERANCES, Role.WORDS):
                    reason = f"the {len(tier.marks)} {role} of tier {tier.name}, which is no listed speaker's"
                    self._account.exclude(self._items[0].audio, tier.name, reason)
            else:
                self._account.tally(f"Tiers not used, which hold {role}", shown)


def _with_chosen(readings: list[Reading], patterns: Sequence[str]) -> tuple[list[Reading], list[Reading]]:
    """The tiers that corpus.tiers names hold the utterances, unless they are the words and phones of a speaker."""
    names = {r.tier.name for r in readings for p in patterns if fnmatchcase(r.tier.name.casefold(), p.casefold())}
    if not names:
        return readings, []
    is_aligned = any(one.role is Role.PHONES for one in readings if one.tier.name in names)
    rest = [one for one in readings if one.tier.name not in names]
    chosen = [one if is_aligned else one._replace(role=Role.UTTERANCES) for one in readings if one.tier.name in names]
    return chosen + [
        r._replace(role=Role.OTHER)
        if r.role is Role.UTTERANCES and (not r.owner or r.owner in {c.owner for c in chosen})
        else r
        for r in rest
    ], chosen


def _by_turns(readings: list[Reading]) -> Iterator[Reading]:
    """A tier that says who speaks shares out the tiers that are no one's."""
    turns = next((one.tier for one in readings if one.role is Role.TURNS), None)
    for one in readings:
        if not turns or one.owner or one.role not in _SPEECH:
            yield one
            continue
        marks: dict[str, list[Mark]] = {}
        for turn in turns.marks:
            marks.setdefault(name_key(turn.token), []).extend(one.tier.within(turn.start, turn.end))
        if unowned := set(one.tier.marks).difference(*marks.values()):
            marks["interviewer"] = [*marks.get("interviewer", ()), *unowned]
        for owner, own in marks.items():
            yield one._replace(owner=owner, tier=one.tier._replace(marks=in_order(own)))


def _stretches(tier: Tier, others: Sequence[Tier]) -> list[Mark]:
    """Runs of one speaker's words, which end at a pause or where another speaks."""
    stretches: list[Mark] = []
    for mark in (mark for mark in tier.marks if not _PAUSE.fullmatch(mark.token)):
        if stretches and mark.start - (last := stretches[-1]).end < _LONGEST_PAUSE:
            between = (word for other in others for word in other.within(last.end, mark.start))
            if mark.end - last.start < _LONGEST_STRETCH and all(_PAUSE.fullmatch(word.token) for word in between):
                mark = Mark(f"{stretches.pop().token} {mark.token}", last.start, max(mark.end, last.end))
        stretches.append(mark)
    return stretches
