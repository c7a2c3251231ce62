"""What other files add to a recording: a transcript, phone times, or its division into utterances."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from account import Account
from item import Item
from turns import Turns

from isogloss.data.alignments import read_tiers
from isogloss.data.ctm import Mark
from isogloss.data.labels import label_id
from isogloss.data.tiers import Tier, in_order
from isogloss.runtime.text import read_saved_text

# HTK's `start end label [score]`. MFA's .lab files hold plain words.
_TIMED_LINE = re.compile(r"\s*\d+[ \t]+\d+[ \t]+\S+([ \t]+-?\d.*)?[ \t]*(\n|$)")
_AUDACITY_LABEL = re.compile(r"^(\d{1,6}[.,]\d+)\t(\d{1,6}[.,]\d+)\t(.*)$", re.MULTILINE | re.ASCII)


def annotated(items: list[Item], beside: Mapping[str, Path], patterns: Sequence[str], account: Account) -> list[Item]:
    """`items` are one recording's, and `beside` has its files by suffix. A table's own times and text come first."""
    for path in beside.values():
        account.passed_over[path] = "it adds nothing to the table and the recording's other files"
    plain = {beside[suffix]: read_saved_text(beside[suffix]).text for suffix in (".lab", ".txt") if suffix in beside}
    tiers = {beside[s]: read_tiers(beside[s], items[0].audio) for s in (".eaf", ".textgrid") if s in beside}
    tiers |= {path: [_audacity_tier(text)] for path, text in plain.items() if _AUDACITY_LABEL.match(text)}
    texts = {path: text for path, text in plain.items() if path not in tiers and not _TIMED_LINE.match(text)}
    as_listed = items
    for source, its_tiers in tiers.items():
        if items:
            items = Turns(source, its_tiers, items, patterns, account).cut(bool(texts))
    # A transcript has the spelling and the punctuation that a tier of words has lost.
    if texts and items and all(item.is_whole for item in items) and not any(item.text for item in as_listed):
        path, text = next(iter(texts.items()))
        account.used.add(path)
        account.tally("Transcripts", path.suffix)
        items = [item._replace(text=text) for item in items]
    account.used |= {path for path, text in texts.items() if label_id(text) == label_id(as_listed[0].text) != ""}
    timed = [path for path in plain if path.suffix.lower() == ".lab" and path not in texts and path not in tiers]
    if labels := next(iter(timed), None if any(item.labels for item in items) else beside.get(".phn")):
        account.used.add(labels)
        account.tally("Phone times", labels.suffix)
        items = [item._replace(labels=labels, tier="") for item in items]
    return items


def _audacity_tier(text: str) -> Tier:
    rows = _AUDACITY_LABEL.findall(text)
    marks = [Mark(label.strip(), *(float(time.replace(",", ".")) for time in times)) for *times, label in rows]
    return Tier("text", in_order(marks))
