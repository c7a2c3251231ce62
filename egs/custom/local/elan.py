"""The tiers of an ELAN file."""

from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from isogloss.data.ctm import Mark
from isogloss.data.tiers import Tier
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_xml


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
