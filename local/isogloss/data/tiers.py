"""The time-aligned tiers of Praat and ELAN files."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element

from praatio import textgrid
from praatio.utilities.errors import PraatioException

from isogloss.data.ctm import Mark
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_xml

PHONE_TIER = re.compile(r"(^|\W|_)(phon(e|eme)?s?|segments?|mau)$", re.IGNORECASE)
WORD_TIER = re.compile(r"(^|\W|_)(words?|ort-mau)$", re.IGNORECASE)


class Tier(NamedTuple):
    name: str
    marks: list[Mark]
    """Those with a label."""
    participant: str = ""
    dependent: bool = False
    """In ELAN, whether it annotates another tier."""


def read_textgrid(path: Path) -> list[Tier]:
    try:
        grid = textgrid.openTextgrid(str(path), False, reportingMode="silence", duplicateNamesMode="rename")
    except (PraatioException, ValueError, IndexError, KeyError) as error:
        raise IsoglossError(f"{path}: not a TextGrid in UTF-8 or UTF-16. Save it from Praat as a text file.") from error
    return [
        Tier(one.name, [Mark(label.strip(), start, end) for start, end, label in one.entries if label.strip()])
        for one in grid.tiers
        if isinstance(one, textgrid.IntervalTier)
    ]


def write_textgrid(folder: Path, recording: str, tiers: Mapping[str, Sequence[Mark]], seconds: float) -> None:
    """The file is named after the recording. The marks of a tier may not overlap."""
    end = max([seconds, *(mark.end for marks in tiers.values() for mark in marks)])
    grid = textgrid.Textgrid(0, end)
    for name, marks in tiers.items():
        entries = [(mark.start, mark.end, mark.token) for mark in marks if mark.start < mark.end]
        grid.addTier(textgrid.IntervalTier(name, entries, 0, end))
    folder.mkdir(parents=True, exist_ok=True)
    safe = "".join(letter if letter.isalnum() else quote(letter, safe="") for letter in recording)
    grid.save(str(folder / f"{re.sub(r'^[.]', '%2E', safe)}.TextGrid"), "long_textgrid", includeBlankSpaces=True)


def read_elan(path: Path) -> list[Tier]:
    """Times are those of the audio with the file's own stem. An annotation without times has its parent's."""
    root = read_xml(path)
    try:
        spans = _spans(root, path.stem)
        return [
            Tier(
                tier.attrib["TIER_ID"],
                _marks(tier, spans),
                tier.get("PARTICIPANT", "").strip(),
                "PARENT_REF" in tier.attrib,
            )
            for tier in root.iter("TIER")
        ]
    except (KeyError, ValueError) as error:
        raise IsoglossError(f"{path}: not a sound ELAN file ({error}). Open it in ELAN and save it again.") from error


def _spans(root: Element, stem: str) -> dict[str, tuple[float, float]]:
    media = list(root.iter("MEDIA_DESCRIPTOR"))
    same_stem = [one for one in media if Path(unquote(one.get("MEDIA_URL", ""))).stem == stem] or media
    same_stem.sort(key=lambda one: not one.get("MIME_TYPE", "").startswith("audio"))
    origin = int(same_stem[0].get("TIME_ORIGIN", 0)) if same_stem else 0
    slots = (slot.attrib for slot in root.iter("TIME_SLOT"))
    times = {slot["TIME_SLOT_ID"]: (origin + int(slot["TIME_VALUE"])) / 1000 for slot in slots if "TIME_VALUE" in slot}
    spans = {}
    for one in (annotation.attrib for annotation in root.iter("ALIGNABLE_ANNOTATION")):
        if one["TIME_SLOT_REF1"] in times and one["TIME_SLOT_REF2"] in times:
            spans[one["ANNOTATION_ID"]] = times[one["TIME_SLOT_REF1"]], times[one["TIME_SLOT_REF2"]]
    parents = {one.attrib["ANNOTATION_ID"]: one.attrib["ANNOTATION_REF"] for one in root.iter("REF_ANNOTATION")}
    while placed := {name: spans[parent] for name, parent in parents.items() if parent in spans and name not in spans}:
        spans |= placed
    return spans


def _marks(tier: Element, spans: dict[str, tuple[float, float]]) -> list[Mark]:
    """Annotations that share one span, such as a sentence's words, are joined."""
    texts: dict[tuple[float, float], list[str]] = {}
    for annotation in tier.iterfind("ANNOTATION/*"):
        if span := spans.get(annotation.attrib["ANNOTATION_ID"]):
            texts.setdefault(span, []).extend((annotation.findtext("ANNOTATION_VALUE") or "").split())
    return [Mark(" ".join(words), *span) for span, words in sorted(texts.items())]
