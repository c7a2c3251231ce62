"""One pass over a stretch of audio, for all that cleaning, the controls and the search for copies need of it."""

import math
from typing import NamedTuple

import numpy as np

from isogloss.audio.channel_marks import pause_marks, recorder_marks
from isogloss.audio.segments import AudioSegment
from isogloss.audio.spectrum import HOP, decibels, in_bands, power_spectra
from isogloss.audio.voice_activity import FRAME, speech_frames
from isogloss.audio.voice_marks import VOICE_WIDTH, fingerprint, voice_windows

_LONGEST_PASSAGE_SECONDS = 120


class Sound(NamedTuple):
    spans: np.ndarray
    """[stretches of speech, 2], in samples from the start."""
    colour: np.ndarray
    """The long-term spectrum of the speech, in decibels by band."""
    level: np.ndarray
    """Of the speech, and of the peak."""
    pauses: np.ndarray
    recorder: np.ndarray
    voice: np.ndarray
    """A row for each half second of speech."""
    fingerprint: np.ndarray

    @property
    def speech_samples(self) -> int:
        return int(np.diff(self.spans).sum())


class Passage(NamedTuple):
    """An utterance, or a part of a long one."""

    segment: AudioSegment
    sound: Sound


def passages_of(segment: AudioSegment) -> list[AudioSegment]:
    return segment.cut(math.ceil(segment.seconds / _LONGEST_PASSAGE_SECONDS))


def measure(samples: np.ndarray) -> Sound:
    is_speech = speech_frames(samples)
    spans = FRAME * np.flatnonzero(np.diff(is_speech, prepend=False, append=False)).reshape(-1, 2)
    power = power_spectra(samples - samples.mean())
    bands = in_bands(power)
    spoken = np.flatnonzero(np.repeat(is_speech, FRAME // HOP)[: len(power)])
    heard = spoken if len(spoken) else np.arange(len(power))
    parts = (
        decibels(bands[heard].mean(0)),
        decibels(np.array([power[heard].mean(), np.abs(samples).max() ** 2])),
        pause_marks(samples, spans),
        recorder_marks(samples, power, bands, heard),
        voice_windows(power[spoken], bands[spoken]) if len(spoken) else np.empty((0, VOICE_WIDTH)),
        fingerprint(bands),
    )
    # As precise as they are stored, so that no result depends on whether they were.
    return Sound(spans.astype(np.int32), *(part.astype(np.float16) for part in parts))
