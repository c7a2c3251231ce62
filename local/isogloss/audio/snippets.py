"""Cutting utterances into snippets of one length."""

import zlib
from collections.abc import Iterator, Mapping

import numpy as np

from isogloss.audio.cleaning import Band, Cleaning, equalising_gains
from isogloss.audio.recording import SAMPLE_RATE
from isogloss.audio.segments import AudioSegment
from isogloss.audio.sound import Passage
from isogloss.data.datadir import DataDir, Key, Segment


def cut_snippets(segment: AudioSegment, seconds: float) -> list[AudioSegment]:
    """Back-to-back snippets, without the remainder. What is shorter than one snippet stays whole."""
    count = int(segment.seconds / seconds + 1e-6)
    return segment.cut(count, seconds) if count else [segment]


def cleaned_snippets(passage: Passage, seconds: float, band: Band) -> Iterator[AudioSegment]:
    """Snippets that hold `seconds` of speech each and no pause, spread evenly. Less speech than that is one snippet."""
    segment, sound = passage
    if not (total := sound.speech_samples):
        return
    gains, size = equalising_gains(sound.colour, total / SAMPLE_RATE, band), min(round(seconds * SAMPLE_RATE), total)
    lengths = np.diff(sound.spans)
    before = lengths.cumsum()[:, None] - lengths
    for first in np.linspace(0, total - size, round(total / size)).astype(int):
        spans = sound.spans[:, :1] + np.clip([first, first + size] - before, 0, lengths)
        spans = spans[spans[:, 1] > spans[:, 0]]
        start, end = (segment.start + int(edge) / SAMPLE_RATE for edge in (spans[0, 0], spans[-1, 1]))
        # The seed follows from the audio alone, so that a clip is cleaned alike under any name.
        seed = zlib.crc32(np.array([*gains, first]).tobytes())
        cleaning = Cleaning(tuple(map(tuple, (spans - spans[0, 0]).tolist())), gains, band, seed)
        yield segment._replace(start=start, end=end, cleaning=cleaning)


def numbered(snippets: Mapping[str, list[AudioSegment]]) -> dict[str, tuple[str, AudioSegment]]:
    """By name, each snippet with its utterance."""
    return {f"{u}-{index:04d}": (u, one) for u, several in snippets.items() for index, one in enumerate(several)}


def clip_dir(data: DataDir, clips: Mapping[str, tuple[str, AudioSegment]]) -> DataDir:
    """A data dir of snippets, or of whole utterances. utt2uniq leads back to each one's utterance and its labels."""
    recording = data.owners(Key.RECORDING)
    rows = {name: str(Segment(recording[u], clip.start, clip.end, clip.channel)) for name, (u, clip) in clips.items()}
    sources = {name: utterance for name, (utterance, _) in clips.items()}
    locations = {recording[utterance]: data["wav.scp"][recording[utterance]] for utterance in sources.values()}
    return DataDir({"wav.scp": locations, "segments": rows, "utt2uniq": sources})
