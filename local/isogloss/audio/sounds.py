"""The sounds of a data dir's utterances. Stage 1 keeps them, so that later stages need not measure again."""

import itertools
import json
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from isogloss.audio.cleaning import Band, band_of
from isogloss.audio.segments import AudioSegment, SegmentReader
from isogloss.audio.sound import Passage, Sound, measure, passages_of
from isogloss.data.datadir import SOUNDS_FILE
from isogloss.errors import AudioError
from isogloss.runtime.code import code_digest
from isogloss.runtime.digests import audio_state, digest
from isogloss.runtime.parallel import parallel_map, process_map
from isogloss.runtime.progress import Progress

_UTTERANCES_AT_ONCE, _WORTH_PROCESSES = 16, 900
# Band edges in hertz. Few, so that one more speaker seldom changes what every clip is embedded from.
_LOW_EDGES, _HIGH_EDGES = (300, 400), (2000, 2500, 3000, 3400, 4000, 5000, 6000, 7000, 8000)
# A high voice has nothing below this, whatever recorded it.
_HIGH_PITCH = 200

type Sounds = dict[str, list[Passage]]
"""By utterance. One whose audio cannot be read has none."""


def sounds_of(segments: Mapping[str, AudioSegment], kept_in: Path | None) -> Sounds:
    """What the folder `kept_in` holds of the same audio is not measured again."""
    parts = {utterance: passages_of(segment) for utterance, segment in segments.items()}
    keys = _keys(itertools.chain(*parts.values()))
    known = _read(kept_in / SOUNDS_FILE) if kept_in and _notes(kept_in).get("code") == _code() else {}
    fresh = sorted((part for part, key in keys.items() if key not in known), key=lambda part: str(part.location))
    batches = list(itertools.batched(fresh, _UTTERANCES_AT_ONCE, strict=False))
    share_out = process_map if len(fresh) > _WORTH_PROCESSES else parallel_map
    with Progress("listening", len(fresh), "utterances") as progress:
        for batch, found in zip(batches, share_out(_measure_all, batches), strict=True):
            known |= {keys[part]: sound for part, sound in found.items()}
            progress.advance(len(batch))
    return {
        utterance: [Passage(part, known[keys[part]]) for part in its_parts if keys[part] in known]
        for utterance, its_parts in parts.items()
    }


def write_sounds(sounds: Sounds, band: Band, folder: Path) -> None:
    if not (passages := list(itertools.chain(*sounds.values()))):
        return
    columns = dict(zip(Sound._fields, zip(*(passage.sound for passage in passages), strict=True), strict=True))
    tensors = {name: np.concatenate(column) for name, column in columns.items()}
    tensors["lengths"] = np.array([list(map(len, column)) for column in columns.values()], np.int32)
    keys = _keys(passage.segment for passage in passages)
    tensors["keys"] = np.array([list(keys[passage.segment]) for passage in passages], np.uint8)
    notes = {"band": band, "code": _code()}
    (folder / SOUNDS_FILE).write_bytes(save(tensors, metadata={"notes": json.dumps(notes)}))


def kept_band(folder: Path) -> Band | None:
    return Band(*band) if (band := _notes(folder).get("band")) else None


def common_band(sounds: Sounds, variety_of: Mapping[str, str]) -> Band:
    """The frequencies that three quarters of each variety's recordings have."""
    by_variety: dict[str, list[Band]] = {}
    for utterance, passages in sounds.items():
        bands = [band_of(sound.colour) for _, sound in passages if sound.speech_samples]
        by_variety.setdefault(variety_of.get(utterance, ""), []).extend(bands)
    quartiles = [np.quantile(bands, [0.25, 0.75], axis=0, method="nearest") for bands in by_variety.values() if bands]
    low = max((upper[0] for _, upper in quartiles), default=0)
    high = min((lower[1] for lower, _ in quartiles), default=math.inf)
    return Band(
        min((edge for edge in _LOW_EDGES if edge >= low), default=_LOW_EDGES[-1]) * int(low > _HIGH_PITCH),
        max((edge for edge in _HIGH_EDGES if edge <= high), default=_HIGH_EDGES[0]),
    )


def _code() -> str:
    return code_digest([Path(__file__).with_name("sound.py")])


def _notes(folder: Path) -> dict[str, Any]:
    """A file that is missing or damaged only costs the time to measure again."""
    try:
        with safe_open(folder / SOUNDS_FILE, framework="np") as stored:
            return json.loads(stored.metadata().get("notes", "{}"))
    except OSError, SafetensorError:
        return {}


def _keys(parts: Iterable[AudioSegment]) -> dict[AudioSegment, bytes]:
    """A key changes with the audio."""
    parts = list(parts)
    states = {place: digest([place, audio_state([place])]) for place in {str(part.location) for part in parts}}
    return {
        part: bytes.fromhex(digest([states[str(part.location)], f"{part.start:.4f} {part.end:.4f}", part.channel])[:24])
        for part in parts
    }


def _measure_all(parts: Iterable[AudioSegment]) -> dict[AudioSegment, Sound]:
    found = {}
    with SegmentReader() as reader:
        for part in parts:
            try:
                found[part] = measure(reader.read(part))
            except AudioError:
                # The stage that needs the audio lists it with the reason.
                continue
    return found


def _read(path: Path) -> dict[bytes, Sound]:
    with safe_open(path, framework="np") as stored:
        ends = stored.get_tensor("lengths").cumsum(1)
        columns = [np.split(stored.get_tensor(name), end[:-1]) for name, end in zip(Sound._fields, ends, strict=True)]
        return dict(zip(map(bytes, stored.get_tensor("keys")), map(Sound, *columns, strict=True), strict=True))
