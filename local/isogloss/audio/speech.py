"""Telling speech from silence by energy."""

from collections.abc import Sequence

import numpy as np

from isogloss.audio.recording import SAMPLE_RATE

_FRAME = SAMPLE_RATE // 50
_DIGITAL_SILENCE_DB = -70.0
_SPEECH_RANGE_DB = 30.0
_ABOVE_NOISE_DB = 6.0
# Speech without a pause has no noise floor to measure, so the threshold stays this far under the peaks.
_UNDER_PEAK_DB = 10.0


def frame_levels(samples: np.ndarray) -> np.ndarray:
    """Decibels relative to full scale, for each 20 ms."""
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    centred = frames - (frames @ np.full(_FRAME, 1 / _FRAME, np.float32))[:, None]
    return 10 * np.log10(np.vecdot(centred, centred) / _FRAME + 1e-12)


def speech_fractions(levels: Sequence[np.ndarray]) -> list[float]:
    """The share of speech in each clip of one recording, given the clips' frame levels."""
    noise, peak = np.percentile(np.concatenate(levels), [5, 99])
    above_noise = min(noise + _ABOVE_NOISE_DB, peak - _UNDER_PEAK_DB)
    threshold = max(peak - _SPEECH_RANGE_DB, above_noise, _DIGITAL_SILENCE_DB)
    return [float(np.mean(clip > threshold)) for clip in levels]
