"""From a recording's tiers to its listed speakers' utterances, words and phone times."""

import re
from collections.abc import Sequence
from pathlib import Path

from account import Account
from item import Item
from owners import SPEECH, Owners

from isogloss.data.ctm import Mark
from isogloss.data.tier_roles import Reading, Role, name_key
from isogloss.data.tiers import Tier

# What FAVE, MFA and WebMAUS put between words.
_PAUSE = re.compile(r"sp|sil|<sil>|<eps>|<p:?>|<usb>|<nib>|\{(NS|BR|LG|CG|LS|SL)\}|[_#]")
_LONGEST_PAUSE, _LONGEST_STRETCH = 0.5, 30


class Turns:
    """`items` are the rows of one recording. They are cut into utterances unless they have times already."""

    def __init__(
        self, source: Path, tiers: Sequence[Tier], items: Sequence[Item], patterns: Sequence[str], account: Account
    ) -> None:
        self._source, self._tiers, self._items, self._account = source, tiers, items, account
        self._owners, self._may_cut = Owners(tiers, items, patterns), all(item.is_whole for item in items)
        self._taken: set[tuple[str, str]] = set()

    def cut(self, has_transcript: bool) -> list[Item]:
        owned = self._owners.of_items()
        tiers = {owner: self._owners.tiers_of(owner) for owner in {owner for owner, _ in owned or ()}}
        has_rivals = not self._owners.chosen and any(len(own[Role.UTTERANCES]) > 1 for own in tiers.values())
        if self._may_cut and (not owned or has_rivals):
            self._account.problems.append(
                f"{self._source}: which tiers hold the utterances is unclear. Name each as its speaker in the table, "
                f"or set corpus.tiers to some of: {', '.join(tier.name for tier in self._tiers if tier.marks)}"
            )
            return []
        found = [one for who, item in owned or () for one in self._of_speaker(who, item, tiers[who], has_transcript)]
        self._report()
        return found if owned else list(self._items)

    def _of_speaker(self, owner: str, item: Item, tiers: dict[Role, list[Reading]], has_transcript: bool) -> list[Item]:
        utterances, words, phones, numbers = (tiers[role] for role in SPEECH)
        if len(phones) == 1:
            item = item._replace(labels=self._source, tier=self._take(phones[0]).name)
        if self._may_cut:
            others, speakers, aligned = self._owners.others_than(owner), self._owners.speakers, words or phones
            if utterances:
                return [cut for one in utterances for cut in self._cuts(item, self._take(one), one.tier.marks)]
            is_own = bool(aligned and aligned[0].owner)
            if (is_own and owner in speakers) or (aligned and others and (is_own or len(speakers) == 1)):
                stretches = _stretches(tier := self._take(aligned[0]), [one.tier for one in others], is_own)
                return self._cuts(item, tier, stretches if words else _without_text(stretches))
            if numbers and not words and (others or not (has_transcript or item.text)):
                return self._cuts(item, self._take(numbers[0]), _without_text(numbers[0].tier.marks))
            if others and owner:
                self._account.exclude(item.audio, item.speaker, f"{self._source.name} has no tier of {item.speaker}")
                return []
        if not item.text and len(texts := words or utterances) == 1:
            marks = _spoken(self._take(texts[0]).within(item.start, item.end))
            item = item._replace(text=" ".join(mark.token for mark in marks))
        return [item]

    def _cuts(self, item: Item, tier: Tier, marks: Sequence[Mark]) -> list[Item]:
        origin, cuts = f"{self._source}, tier {tier.name}", []
        lost = [f"{text!r} has no times" for text in tier.untimed]
        for text, start, end in _spoken(marks):
            if end > max(start, 0):
                cuts.append(item._replace(origin=origin, text=text, start=max(start, 0), end=end))
            else:
                lost.append(f"{text!r} at {start:g} s {'lies before the audio' if end > start else 'has no length'}")
        for number, reason in enumerate(lost, start=1):
            self._account.exclude(item.audio, f"{tier.name} {number}", f"{self._source.name}, {tier.name}: {reason}")
        return cuts

    def _take(self, reading: Reading) -> Tier:
        self._taken.add((reading.tier.name, reading.owner))
        return reading.tier

    def _report(self) -> None:
        owners = {owner for _, owner in self._taken}
        for tier, role, owner, _ in self._owners.readings:
            shown = tier.name
            # So that all speakers' tiers of one kind are counted together.
            if name := self._owners.speakers.get(owner):
                shown = re.sub(rf"(?i)(?<![^\W_]){re.escape(name)}(?![^\W_])", "SPEAKER", shown)
            if (tier.name, owner) in self._taken or role is Role.TURNS:
                self._account.tally(f"Tiers that give {role}", shown)
                self._account.used.add(self._source)
            elif role in SPEECH and owner and owner not in owners:
                self._account.tally(
                    "Tiers of others, left out", shown + f" of {owner}" * (owner not in name_key(tier.name))
                )
                if self._may_cut and role in (Role.UTTERANCES, Role.WORDS):
                    reason = f"{len(tier.marks):,} in tier {tier.name}, which is no listed speaker's"
                    self._account.exclude(self._items[0].audio, tier.name, reason)
            else:
                self._account.tally(f"Tiers not used, which hold {role}", shown)


def _spoken(marks: Sequence[Mark]) -> list[Mark]:
    return [mark for mark in marks if not _PAUSE.fullmatch(mark.token)]


def _without_text(marks: Sequence[Mark]) -> list[Mark]:
    return [mark._replace(token="") for mark in marks]


def _stretches(tier: Tier, others: Sequence[Tier], is_own: bool) -> list[Mark]:
    """Runs of one speaker's words, which end at a pause or where another speaks. A shared tier has theirs too."""
    theirs = (
        set() if is_own else {w for other in others for m in _spoken(other.marks) for w in tier.within(m.start, m.end)}
    )
    stretches: list[Mark] = []
    for mark in (mark for mark in _spoken(tier.marks) if mark not in theirs):
        if stretches and mark.start - (last := stretches[-1]).end < _LONGEST_PAUSE:
            is_interrupted = any(_spoken(other.within(last.end, mark.start)) for other in others)
            if mark.end - last.start < _LONGEST_STRETCH and not is_interrupted:
                mark = Mark(f"{stretches.pop().token} {mark.token}", last.start, max(mark.end, last.end))
        stretches.append(mark)
    return stretches
