"""Phone alignments as corpora give them, read into one form: HTS labels, tiers, TIMIT's .phn and CTM."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from isogloss.data.ctm import Mark, read_ctm
from isogloss.data.datadir import DataDir
from isogloss.data.elan import read_elan
from isogloss.data.praat import read_textgrid
from isogloss.data.tables import invert, numbered_rows
from isogloss.data.tier_roles import Role, name_key, read_roles
from isogloss.data.tiers import Tier
from isogloss.errors import IsoglossError

_TICKS_PER_SECOND = {".lab": 10_000_000, ".phn": 16_000}
_CENTRE = re.compile(r"^(?:[^-]*\^)?[^-^]+-(?P<phone>[^+]+)\+")
_STATE = re.compile(r"\[(\d{1,4})\]$")


def corpus_alignments(data: DataDir, tier: str | None) -> Iterator[tuple[str, list[Mark] | str]]:
    """Each utterance's marks from its own start, or the reason why it has none, by the files of labels.scp.

    A CTM names utterances. Any other file covers a recording, and a mark goes to the segment that holds its middle.
    """
    tiers, speakers = data.tables.get("utt2tier", {}), data.tables.get("utt2spk", {})
    for location, utterances in invert(data["labels.scp"]).items():
        path, by_tier = Path(location), dict[tuple[str | None, str], list[str]]()
        for utterance in utterances:
            speaker = "" if path.suffix.lower() == ".ctm" else speakers.get(utterance, "")
            by_tier.setdefault((tier or tiers.get(utterance), speaker), []).append(utterance)
        for (name, speaker), members in by_tier.items():
            try:
                yield from _cut(data, members, location, name, speaker)
            except (IsoglossError, OSError) as error:
                yield from ((utterance, str(error)) for utterance in members)


def _cut(
    data: DataDir, utterances: list[str], location: str, tier: str | None, speaker: str
) -> Iterator[tuple[str, list[Mark] | str]]:
    if not location:
        raise IsoglossError("it has no label file")
    if (path := Path(location)).suffix.lower() == ".ctm":
        marks = read_ctm(path)
        yield from ((utterance, marks.get(utterance, f"{path} lacks it")) for utterance in utterances)
        return
    audio = Path(data.tables.get("wav.scp", {}).get(data.segment(utterances[0]).recording, location))
    whole = Tier("", read_alignment(path, tier, speaker, audio))
    for utterance in utterances:
        _, start, end, _ = data.segment(utterance)
        inside = whole.within(start, end)
        yield utterance, [Mark(one.token, max(one.start - start, 0), one.end - start) for one in inside]


def read_tiers(path: Path, audio: Path | None = None) -> list[Tier]:
    return read_elan(path, audio) if path.suffix.lower() == ".eaf" else read_textgrid(path)


def read_alignment(path: Path, tier: str | None = None, speaker: str = "", audio: Path | None = None) -> list[Mark]:
    suffix = path.suffix.lower()
    if suffix in (".textgrid", ".eaf"):
        return _without_overlaps(_phone_tier(path, read_tiers(path, audio), tier, speaker).marks)
    if suffix not in _TICKS_PER_SECOND:
        raise IsoglossError(f"{path}: give a .lab, .phn, .TextGrid, .eaf or .ctm file.")
    return _read_ticks(path, _TICKS_PER_SECOND[suffix])


def _read_ticks(path: Path, per_second: int) -> list[Mark]:
    """A state whose number rises continues its phone, so two like phones in a row stay two."""
    marks: list[Mark] = []
    last_state = None
    for number, first, rest in numbered_rows(path):
        last, label, *_ = [*rest.split(), "", ""]
        if not (first.isdecimal() and last.isdecimal() and label and len(first + last) < 40):
            raise IsoglossError(f"{path}:{number}: write `start end label`, in whole units of 1/{per_second:,} s.")
        start, end = int(first) / per_second, int(last) / per_second
        if end < start or (marks and start < marks[-1].end):
            raise IsoglossError(f"{path}:{number}: time runs backwards. Sort the lines, or correct the times.")
        state = int(found[1]) if (found := _STATE.search(label)) else None
        centre = _CENTRE.match(label.partition("/A:")[0])
        phone = centre["phone"] if centre else _STATE.sub("", label)
        if state and last_state and state > last_state and marks[-1].token == phone:
            start = marks.pop().start
        marks.append(Mark(phone, start, end))
        last_state = state
    return marks


def _phone_tier(path: Path, tiers: list[Tier], name: str | None, speaker: str) -> Tier:
    if name:
        fitting = [one for one in tiers if one.name == name]
    else:
        phones = [one for one in read_roles(tiers, [speaker]) if one.role is Role.PHONES]
        fitting = [one.tier for one in [one for one in phones if one.owner == name_key(speaker)] or phones]
    if len(fitting) != 1:
        raise IsoglossError(f"{path}: set align.tier to its phone tier, one of: {', '.join(one.name for one in tiers)}")
    return fitting[0]


def _without_overlaps(marks: list[Mark]) -> list[Mark]:
    """A phone ends where the next starts, at the latest. One of no length was not said."""
    said = sorted((mark for mark in marks if mark.token and mark.end > mark.start), key=lambda mark: mark.start)
    ends = [min(mark.end, following.start) for mark, following in itertools.pairwise(said)] + [m.end for m in said[-1:]]
    return [Mark("".join(m.token.split()), m.start, end) for m, end in zip(said, ends, strict=True) if end > m.start]
