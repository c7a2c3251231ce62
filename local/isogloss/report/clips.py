"""The findings' example words as MP3, for the page to hold."""

import base64
import io
import itertools
from pathlib import Path

import numpy as np
import soundfile

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.audio.segments import SegmentReader
from isogloss.audio.utterances import load_utterances
from isogloss.errors import AudioError
from isogloss.mismatch.results import FindingRow

# CTC's times are rough, and a word cut too closely is hard to follow.
_MARGIN_SECONDS, _LONGEST_SECONDS = 0.15, 3.0
_FADE_SAMPLES, _PEAK = 160, 0.7
_MOST_CHARACTERS = 8 << 20


def add_clips(findings: list[FindingRow], data_dir: Path, copies: Path | None) -> int:
    """Gives examples a `clip`, and counts them. Every finding gets its first before any gets its second."""
    if not findings or not (data_dir / "wav.scp").exists():
        return 0
    segments, size, count = load_utterances(data_dir, copies).segments, 0, 0
    in_turn = itertools.chain(*itertools.zip_longest(*(finding["examples"] for finding in findings)))
    with SegmentReader() as reader:
        for example in filter(None, in_turn):
            for said in (one for one in (example, example.get("reference")) if one):
                if said["start"] is None or said["end"] is None or not (whole := segments.get(said["utterance"])):
                    continue
                start = max(said["start"] - _MARGIN_SECONDS, whole.start)
                end = min(said["end"] + _MARGIN_SECONDS, start + _LONGEST_SECONDS, whole.end)
                try:
                    said["clip"] = _address(reader.read(whole._replace(start=start, end=end)))
                except AudioError:
                    # The report can be made where the audio no longer is.
                    continue
                size, count = size + len(said["clip"]), count + 1
            if size > _MOST_CHARACTERS:
                break
    return count


def _address(samples: np.ndarray) -> str:
    rising = np.arange(len(samples)) / _FADE_SAMPLES
    levelled = samples * np.minimum(np.minimum(rising, rising[::-1]), 1) * _PEAK / max(np.abs(samples).max(), 1e-3)
    soundfile.write(stream := io.BytesIO(), levelled, SAMPLE_RATE, format="MP3")
    return f"data:audio/mpeg;base64,{base64.b64encode(stream.getvalue()).decode()}"
