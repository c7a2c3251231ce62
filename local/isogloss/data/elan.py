"""Reading ELAN's files."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from isogloss.data.ctm import Mark
from isogloss.data.labels import label_id
from isogloss.data.tiers import Tier, with_distinct_names
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_xml

_LATEST_MILLISECONDS = 10**10


class _Span(NamedTuple):
    start: float
    end: float


def linked_media(path: Path) -> list[str]:
    """The names of the files that it annotates."""
    return [_name_of(one) for one in read_xml(path).iter("MEDIA_DESCRIPTOR")]


def read_elan(path: Path, audio: Path | None = None) -> list[Tier]:
    """Times are those of `audio`, or else of the audio with the file's own stem.

    An annotation of another has its parent's times. Those with no time between them are joined, and none is made up.
    """
    if (root := read_xml(path)).tag != "ANNOTATION_DOCUMENT":
        raise IsoglossError(f"{path}:1: not an ELAN file. Save it from ELAN, or remove it.")
    try:
        spans = _spans(root, _origin(root, audio or path))
        return with_distinct_names([_tier(tier, spans) for tier in root.iter("TIER")])
    except (KeyError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise IsoglossError(f"{path}: not a sound ELAN file: {cause}. Open it in ELAN and save it again.") from error


def _name_of(medium: Element) -> str:
    return PureWindowsPath(unquote(medium.get("MEDIA_URL") or medium.get("RELATIVE_MEDIA_URL", ""))).name


def _origin(root: Element, audio: Path) -> int:
    def fit(medium: Element) -> tuple[bool, ...]:
        name = Path(_name_of(medium))
        is_audio = medium.get("MIME_TYPE", "").startswith("audio")
        return label_id(name.name) == label_id(audio.name), label_id(name.stem) == label_id(audio.stem), is_audio

    media = list(root.iter("MEDIA_DESCRIPTOR"))
    return _milliseconds(max(media, key=fit).get("TIME_ORIGIN", "0")) if media else 0


def _milliseconds(text: str) -> int:
    if not abs(value := float(text)) < _LATEST_MILLISECONDS:
        raise ValueError(f"{text[:20]} is no time")
    return round(value)


def _spans(root: Element, origin: int) -> dict[str, _Span]:
    slots = (slot.attrib for slot in root.iter("TIME_SLOT"))
    times = {s["TIME_SLOT_ID"]: (origin + _milliseconds(s["TIME_VALUE"])) / 1000 for s in slots if s.get("TIME_VALUE")}
    spans = {name: span for tier in root.iter("TIER") for name, span in _aligned_spans(tier, times).items()}
    children: dict[str, list[str]] = {}
    for one in root.iter("REF_ANNOTATION"):
        children.setdefault(one.attrib["ANNOTATION_REF"], []).append(one.attrib["ANNOTATION_ID"])
    waiting = list(spans)
    while waiting:
        span = spans[parent := waiting.pop()]
        waiting += (names := children.pop(parent, []))
        spans |= dict.fromkeys(names, span)
    return spans


def _aligned_spans(tier: Element, times: Mapping[str, float]) -> dict[str, _Span]:
    """A chain of annotations runs from one slot with a time to the next."""
    annotations = [one.attrib for one in tier.iter("ALIGNABLE_ANNOTATION")]
    following, spans = {one["TIME_SLOT_REF1"]: one for one in annotations}, dict[str, _Span]()
    for first in (one for one in annotations if one["TIME_SLOT_REF1"] in times):
        chain = [first]
        while (slot := chain[-1]["TIME_SLOT_REF2"]) not in times and slot in following:
            chain.append(following.pop(slot))
        if slot in times:
            spans |= {one["ANNOTATION_ID"]: _Span(times[first["TIME_SLOT_REF1"]], times[slot]) for one in chain}
    return spans


def _tier(tier: Element, spans: Mapping[str, _Span]) -> Tier:
    texts, untimed = dict[_Span, list[str]](), list[str]()
    annotations = _in_order(tier.findall("ANNOTATION/*"))
    for annotation in annotations:
        text = " ".join((annotation.findtext("ANNOTATION_VALUE") or "").split())
        span = spans.get(annotation.attrib["ANNOTATION_ID"])
        (texts.setdefault(span, []) if span else untimed).append(text)
    return Tier(
        tier.attrib["TIER_ID"],
        [Mark(" ".join(filter(None, parts)), *span) for span, parts in sorted(texts.items())],
        tier.get("PARTICIPANT", "").strip(),
        " ".join(tier.get("PARENT_REF", "").split()),
        tier.get("LINGUISTIC_TYPE_REF", ""),
        has_own_times=len(texts) + len(untimed) == len(annotations) and tier.find("*/REF_ANNOTATION") is None,
        untimed=untimed,
    )


def _in_order(annotations: list[Element]) -> list[Element]:
    """Each follows the one that it names, or whose end slot is its start, wherever the file puts it."""
    handles = {one.get("TIME_SLOT_REF2") or one.get("ANNOTATION_ID") for one in annotations}
    after: dict[str | None, list[Element]] = {}
    for one in annotations:
        previous = one.get("TIME_SLOT_REF1") or one.get("PREVIOUS_ANNOTATION")
        after.setdefault(previous if previous in handles else None, []).append(one)
    ordered, waiting = [], after.pop(None, [])[::-1]
    while waiting:
        ordered.append(one := waiting.pop())
        waiting += after.pop(one.get("TIME_SLOT_REF2") or one.get("ANNOTATION_ID"), [])[::-1]
    return ordered + [one for circle in after.values() for one in circle]
