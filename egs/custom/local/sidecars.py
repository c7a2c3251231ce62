"""What the files beside a recording add: a transcript, phone times, or its division into utterances."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from elan import read_elan
from item import Item

from isogloss.data.labels import label_id
from isogloss.data.tiers import PHONE_TIER, WORD_TIER, Tier, read_textgrid
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_text

SUFFIXES = (".textgrid", ".eaf", ".lab", ".phn", ".txt")
# HTK's `start end label [score]`. MFA's .lab files hold plain words.
_TIMED_LINE = re.compile(r"\s*\d+[ \t]+\d+[ \t]+\S+([ \t]+-?\d.*)?[ \t]*(\n|$)")


class Annotated(NamedTuple):
    items: list[Item]
    others: Sequence[Tier] = ()
    """The tiers of utterances that were left out."""


def annotated(items: Sequence[Item], beside: Mapping[str, Path], patterns: Sequence[str]) -> Annotated:
    """`items` are one recording's, and `beside` has its files by suffix. A table's own times and text come first."""
    grid = read_textgrid(beside[".textgrid"]) if ".textgrid" in beside else []
    plain = {suffix: read_text(beside[suffix]) for suffix in (".lab", ".txt") if suffix in beside}
    timed = [beside[".lab"]] if _TIMED_LINE.match(plain.get(".lab", "")) else []
    timed += [beside[".textgrid"]] if sum(bool(PHONE_TIER.search(tier.name)) for tier in grid) == 1 else []
    items = [item._replace(labels=next(iter(timed), beside.get(".phn"))) for item in items]
    if all((item.start, item.end) == (0, None) for item in items):
        if source := beside.get(".eaf") or beside.get(".textgrid"):
            cut = _utterances(items, read_elan(source) if ".eaf" in beside else grid, source, patterns)
            if cut.items:
                return cut
        text = next((text for text in plain.values() if not _TIMED_LINE.match(text)), "")
        items = [item._replace(text=item.text or text) for item in items]
    if len(word_tiers := [tier for tier in grid if WORD_TIER.search(tier.name)]) == 1:
        items = [item._replace(text=item.text or _words(item, *word_tiers)) for item in items]
    return Annotated(items)


def _words(item: Item, tier: Tier) -> str:
    return " ".join(m.token for m in tier.marks if item.start <= (m.start + m.end) / 2 < (item.end or float("inf")))


def _utterances(items: Sequence[Item], tiers: list[Tier], source: Path, patterns: Sequence[str]) -> Annotated:
    """A tier is taken only if its speaker is clear, so that an interviewer never passes for the variety."""
    tiers = [tier for tier in tiers if tier.marks]
    if patterns:
        wanted = [tier for tier in tiers if any(fnmatchcase(tier.name.casefold(), p.casefold()) for p in patterns)]
    else:
        wanted = [t for t in tiers if not (t.dependent or PHONE_TIER.search(t.name) or WORD_TIER.search(t.name))]
    by_speaker = {label_id(item.speaker): item for item in items if item.speaker}
    named = [
        (tier, by_speaker.get(label_id(tier.participant)) or by_speaker.get(label_id(tier.name))) for tier in wanted
    ]
    owned = [(tier, item) for tier, item in named if item]
    if not owned and len(wanted) == len(items) == 1:
        owned = [(wanted[0], items[0]._replace(speaker=items[0].speaker or wanted[0].participant))]
    elif not owned and patterns and len(items) == 1:
        owned = [(tier, items[0]._replace(speaker=tier.participant or items[0].speaker)) for tier in wanted]
    speakers = [item.speaker for _, item in owned]
    if (tiers if patterns else wanted) and (not owned or (not patterns and len(set(speakers)) < len(speakers))):
        raise IsoglossError(
            f"{source}: which tiers hold the utterances is unclear. Name each as its speaker in the table, or set "
            f"corpus.tiers to some of: {', '.join(tier.name for tier in tiers)}"
        )
    cut = [
        item._replace(origin=f"{source}, tier {tier.name}", text=mark.token, start=mark.start, end=mark.end)
        for tier, item in owned
        for mark in tier.marks
        if mark.end > mark.start
    ]
    taken = {tier.name for tier, _ in owned}
    return Annotated(cut, [tier for tier in wanted if tier.name not in taken])
