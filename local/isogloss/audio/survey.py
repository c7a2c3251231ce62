"""Opening each recording of a data dir once, to give every utterance its true times and channel, or a reason."""

import itertools
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from isogloss.audio.channels import Mixing, own_channel
from isogloss.audio.copies import Source, keep
from isogloss.audio.recording import SPEAKERS_APART, Recording
from isogloss.audio.segments import AudioSegment, too_short
from isogloss.data.datadir import DataDir, Key, Segment
from isogloss.errors import AudioError
from isogloss.runtime.machine import core_count

# Kaldi's extract-segments clips a smaller overrun and refuses a larger one.
_LONGEST_OVERRUN = 0.5
_RECORDINGS_AT_ONCE = 8
_UNIT_HINT = ". Are its times in seconds? For a table, corpus.time_unit gives another unit"


class Header(NamedTuple):
    duration: float
    rate: int
    channels: int
    mixing: Mixing
    promised: float | None
    """The length that the file states, if it is cut off."""


@dataclass
class Survey:
    segments: dict[str, AudioSegment] = field(default_factory=dict)
    dropped: dict[str, str] = field(default_factory=dict)
    headers: dict[str, Header] = field(default_factory=dict)
    """By recording."""
    heard_on: set[str] = field(default_factory=set)
    """The utterances whose channel was found from their speaker's times."""


def survey(data: DataDir, copies: Path | None = None, channel: int | None = None) -> Survey:
    """`channel` is taken where the channels hold different speech and nothing says whose each is."""
    rows: dict[str, dict[str, Segment]] = {}
    for utterance in data.utterances:
        row = data.segment(utterance)
        rows.setdefault(row.recording, {})[utterance] = row
    speaker_of = data.owners(Key.SPEAKER) | {utterance: utterance for utterance in data.of_unknown_speakers()}
    found = Survey()

    def look_at(recordings: tuple[str, ...]) -> None:
        for name in recordings:
            try:
                _survey(found, Source(data["wav.scp"][name], channel, copies), rows[name], speaker_of)
            except AudioError as error:
                found.dropped |= dict.fromkeys(rows[name], str(error))

    with ThreadPoolExecutor(core_count()) as pool:
        list(pool.map(look_at, itertools.batched(rows, min(_RECORDINGS_AT_ONCE, len(rows) // 64 + 1), strict=False)))
    found.segments, found.dropped = dict(sorted(found.segments.items())), dict(sorted(found.dropped.items()))
    return found


def _survey(found: Survey, source: Source, rows: Mapping[str, Segment], speaker_of: Mapping[str, str]) -> None:
    name, segments = next(iter(rows.values())).recording, {}
    with Recording(source.location) as recording:
        seconds, mixing = recording.duration, recording.mixing
        heard = _own_channels(recording, rows, speaker_of) if mixing.has_sides else {}
        for utterance, (_, start, end, channel) in rows.items():
            if channel is None:
                channel = heard.get(utterance, source.channel if mixing.is_apart else None)
            segment = AudioSegment(source.location, start, min(end or seconds, seconds), channel, copies=source.copies)
            if (end or 0) > seconds + _LONGEST_OVERRUN or start >= seconds:
                hint = _UNIT_HINT * ((end or start) > 2 * seconds)
                found.dropped[utterance] = f"it lies past the end of {name}, which lasts {seconds:.2f} s{hint}"
            elif reason := too_short(segment.seconds) or _why_unreadable(recording, channel):
                found.dropped[utterance] = reason
            else:
                segments[utterance] = segment
        for one in {segment.source for segment in segments.values()} if recording.is_slow_to_open else ():
            if one.copy:
                keep(recording, one.channel, one.copy)
        found.headers[name] = Header(seconds, recording.rate, recording.channels, mixing, recording.promised)
    found.segments |= segments
    found.heard_on |= heard.keys() & segments.keys()


def _why_unreadable(recording: Recording, channel: int | None) -> str | None:
    if channel is None and recording.mixing.is_apart:
        return f"{SPEAKERS_APART}. Give its channel in the table or in `segments`, or set data.channel to left or right"
    return f"it has no channel {channel}, counting from 0" if (channel or 0) >= recording.channels else None


def _own_channels(recording: Recording, rows: Mapping[str, Segment], speaker_of: Mapping[str, str]) -> dict[str, int]:
    turns: dict[str, dict[str, tuple[float, float]]] = {}
    for utterance, (_, start, end, channel) in rows.items():
        if channel is None and end is not None:
            turns.setdefault(speaker_of.get(utterance, utterance), {})[utterance] = start, end
    if not turns:
        return {}
    levels = recording.levels()
    channels = ((own, own_channel(levels, list(own.values()))) for own in turns.values())
    return {utterance: channel for own, channel in channels if channel is not None for utterance in own}
