"""AI-Hub's Korean dialect conversations: one long WAV and one JSON of its utterances, paired by their stem."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any, Literal

from isogloss.corpora.files import audio_by_stem, files_in, stem_of
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.datadir import Segment
from isogloss.data.labels import label_id
from isogloss.settings import Section

REGIONS = {
    "수도권": "standard",
    "경상": "gyeongsang",
    "전라": "jeolla",
    "충청": "chungcheong",
    "강원": "gangwon",
    "제주": "jeju",
}
_DOUBLE = re.compile(r"\(([^()]*)\)/\(([^()]*)\)")
_NOT_SPEECH = re.compile(r"\{[^{}]*\}")
_UNKNOWN_WORDS = re.compile(r"\(\(.*?\)\)|&[^&\s]+&")


class Settings(Section):
    text: Literal["dialect_form", "standard_form"]


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    audio, labels = audio_by_stem(corpus), {stem_of(path): path for path in files_in(corpus, [".json"])}
    listing = Listing()
    for stem in sorted(audio.keys() | labels.keys()):
        recording = label_id(stem)
        if stem not in audio or stem not in labels:
            listing.dropped[recording] = f"it has no {'audio' if stem in labels else 'JSON label'}"
        elif not (region := _region(audio[stem]) or _region(labels[stem])):
            listing.dropped[recording] = f"none of its folders names a region, such as {next(iter(REGIONS))}"
        else:
            try:
                label = json.loads(labels[stem].read_bytes())
                speakers = {str(one["id"]): one for one in label["speaker"]}
                turns = [dict(turn) for turn in label["utterance"]]
            except ValueError, KeyError, TypeError:
                listing.dropped[recording] = f"{labels[stem].name} is not Unicode JSON with speaker and utterance"
                continue
            for number, turn in enumerate(turns):
                _add(
                    listing,
                    f"{recording}_{turn.get('speaker_id')}",
                    number,
                    turn,
                    speakers,
                    region,
                    audio[stem],
                    settings,
                )
    listing.write(out, f"{corpus} holds no labelled conversations. Unpack both labels and audio there.")


def _add(
    listing: Listing,
    speaker: str,
    number: int,
    turn: dict[str, Any],
    speakers: dict[str, Any],
    region: str,
    audio: Path,
    settings: Settings,
) -> None:
    utterance = f"{label_id(speaker)}-{number:05d}"
    if not (about := speakers.get(str(turn.get("speaker_id")))):
        listing.excluded[utterance] = "its speaker_id is empty or unknown"
        return
    try:
        segment = Segment.parse(f"{label_id(audio.stem)} {turn.get('start')} {turn.get('end')}")
    except ValueError:
        listing.dropped[utterance] = "its start and end are not times in order"
        return
    sex = {"남": "m", "여": "f"}.get(str(about.get("sex"))[:1])
    text = _spoken(str(turn.get(settings.text) or turn.get("form") or ""), settings)
    listing.add(utterance, label_id(speaker), region, audio, segment, text=text, spk2gender=sex)


def _region(path: Path) -> str | None:
    """The nearest folder that names one."""
    folders = (unicodedata.normalize("NFC", part) for part in reversed(path.parent.parts))
    return next((region for folder in folders for name, region in REGIONS.items() if name in folder), None)


def _spoken(text: str, settings: Settings) -> str:
    """With a word that is masked or unintelligible, the utterance keeps its audio but has no transcript."""
    if _UNKNOWN_WORDS.search(text):
        return ""
    return _NOT_SPEECH.sub(" ", _DOUBLE.sub(r"\1" if settings.text == "dialect_form" else r"\2", text))


if __name__ == "__main__":
    run_script(prepare, Settings)
