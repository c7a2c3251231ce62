"""Phone alignments as corpora give them, read into one form: HTS labels, TextGrids, TIMIT's .phn and CTM."""

import re
from collections.abc import Iterator
from pathlib import Path

from isogloss.data.ctm import Mark, read_ctm
from isogloss.data.datadir import DataDir
from isogloss.data.tables import invert, numbered_rows
from isogloss.data.tiers import PHONE_TIER, read_textgrid
from isogloss.errors import IsoglossError

_TICKS_PER_SECOND = {".lab": 10_000_000, ".phn": 16_000}
_CENTRE = re.compile(r"^(?:[^-]*\^)?[^-^]+-(?P<phone>[^+]+)\+")
_STATE = re.compile(r"\[(\d+)\]$")


def corpus_alignments(data: DataDir, tier: str | None) -> Iterator[tuple[str, list[Mark] | str]]:
    """Each utterance's marks from its own start, or the reason why it has none, by the files of labels.scp.

    A CTM names utterances. Any other file covers a recording, and a mark goes to the segment that holds its middle.
    """
    for location, utterances in invert(data["labels.scp"]).items():
        path = Path(location)
        try:
            if not location:
                raise IsoglossError("it has no label file")
            if path.suffix.lower() == ".ctm":
                marks = read_ctm(path)
                yield from ((utterance, marks.get(utterance, f"{path} lacks it")) for utterance in utterances)
                continue
            whole = read_alignment(path, tier)
        except (IsoglossError, OSError) as error:
            yield from ((utterance, str(error)) for utterance in utterances)
            continue
        for utterance in utterances:
            _, start, end, _ = data.segment(utterance)
            inside = (one for one in whole if start <= (one.start + one.end) / 2 < (end or float("inf")))
            yield utterance, [Mark(one.token, max(one.start - start, 0), one.end - start) for one in inside]


def read_alignment(path: Path, tier: str | None = None) -> list[Mark]:
    suffix = path.suffix.lower()
    if suffix == ".textgrid":
        return _read_textgrid(path, tier)
    if suffix not in _TICKS_PER_SECOND:
        raise IsoglossError(f"{path}: give a .lab, .phn, .TextGrid or .ctm file.")
    return _read_ticks(path, _TICKS_PER_SECOND[suffix])


def _read_ticks(path: Path, per_second: int) -> list[Mark]:
    """A state whose number rises continues its phone, so two like phones in a row stay two."""
    marks: list[Mark] = []
    last_state = None
    for number, first, rest in numbered_rows(path):
        last, label, *_ = [*rest.split(), "", ""]
        if not (first.isdecimal() and last.isdecimal() and label):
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


def _read_textgrid(path: Path, tier: str | None) -> list[Mark]:
    tiers = read_textgrid(path)
    fitting = [one for one in tiers if (one.name == tier if tier else PHONE_TIER.search(one.name))]
    if len(fitting) != 1:
        raise IsoglossError(f"{path}: set align.tier to its phone tier, one of: {', '.join(one.name for one in tiers)}")
    return [Mark("".join(label.split()), start, end) for label, start, end in fitting[0].marks]
