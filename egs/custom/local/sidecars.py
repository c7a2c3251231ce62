"""What other files add to a recording: a transcript, phone times, or its division into utterances."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from account import Account
from finder import folded
from item import Item
from turns import Turns

from isogloss.audio.recording import AUDIO_SUFFIXES
from isogloss.data.alignments import read_tiers
from isogloss.data.ctm import Mark
from isogloss.data.elan import linked_media
from isogloss.data.tiers import Tier, in_order
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_saved_text

SUFFIXES = (".textgrid", ".eaf", ".lab", ".phn", ".txt")
# HTK's `start end label [score]`. MFA's .lab files hold plain words.
_TIMED_LINE = re.compile(r"\s*\d+[ \t]+\d+[ \t]+\S+([ \t]+-?\d.*)?[ \t]*(\n|$)")
_AUDACITY_LABEL = re.compile(r"^(\d{1,6}[.,]\d+)\t(\d{1,6}[.,]\d+)\t(.*)$", re.MULTILINE | re.ASCII)


def match_sidecars(
    files: Iterable[Path], recordings: Collection[Path], account: Account
) -> dict[Path, dict[str, Path]]:
    """Each recording's files by suffix: beside it, or else of its name in other folders, or linked to it in ELAN."""
    by_name: dict[str, list[Path]] = {}
    for path in recordings:
        by_name.setdefault(folded(path.stem), []).append(path)
    by_place = {(path.parent, folded(path.stem)): path for path in recordings}
    folders = {path.parent for path in recordings}
    by_folder = {name: _by_last_folder(paths) for name, paths in by_name.items()}
    beside, elsewhere = dict[Path, dict[str, Path]](), dict[tuple[Path, str], list[Path]]()
    for path in files:
        if (suffix := path.suffix.lower()) not in SUFFIXES or path in account.used:
            continue
        names = [_bare(path.stem)]
        if suffix == ".eaf" and names[0] not in by_name:
            names = _linked(path, account)
        if audio := next(filter(None, (by_place.get((path.parent, name)) for name in names)), None):
            beside.setdefault(audio, {}).setdefault(suffix, path)
        elif name := next((name for name in names if name in by_name), None):
            fitting = by_name[name] if len(by_name[name]) == 1 else _nearest(path, by_folder[name])
            # In another speaker's folder, it belongs to a recording that is missing.
            if len(fitting) == 1 and path.parent not in folders:
                elsewhere.setdefault((fitting[0], suffix), []).append(path)
            account.passed_over.setdefault(path, "it is not clear which recording it belongs to; put it beside that")
        else:
            account.passed_over.setdefault(path, "no recording in use has its name")
    for (audio, suffix), paths in elsewhere.items():
        if len(paths) == 1:
            beside.setdefault(audio, {}).setdefault(suffix, paths[0])
    return beside


def _bare(stem: str) -> str:
    """a.wav.txt is of a.wav."""
    return folded(stem.rpartition(".")[0] if stem.lower().endswith(AUDIO_SUFFIXES) else stem)


def _linked(path: Path, account: Account) -> list[str]:
    try:
        return [_bare(name) for name in linked_media(path)]
    except IsoglossError:
        account.passed_over[path] = "it is not valid XML, and no recording has its name"
        return []


def _by_last_folder(paths: Iterable[Path]) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in paths:
        found.setdefault(folded(path.parent.name), []).append(path)
    return found


def _nearest(path: Path, by_last_folder: Mapping[str, list[Path]]) -> list[Path]:
    """Of recordings with one name, those whose folders end most like this file's."""
    fitting = by_last_folder.get(folded(path.parent.name), [])
    if len(fitting) > 1:
        return [one for one in fitting if folded(one.parent.parent.name) == folded(path.parent.parent.name)]
    return fitting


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
            items = Turns(source, its_tiers, items, patterns, account).cut(all(i.is_whole for i in items), bool(texts))
    # A transcript has the spelling and the punctuation that a tier of words has lost.
    if texts and items and all(item.is_whole for item in items) and not any(item.text for item in as_listed):
        path, text = next(iter(texts.items()))
        account.used.add(path)
        account.tally("Transcripts", path.suffix)
        items = [item._replace(text=text) for item in items]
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
