"""What a recorder, a room and a codec leave in audio, measured so that little of what was said remains."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.audio.spectrum import decibels

_BROAD_BANDS, _RIPPLE_BINS = 8, 9
# In frames: a room shows in how fast the level can fall within a syllable.
_LAGS = (2, 6)


def pause_marks(samples: np.ndarray, spans: np.ndarray) -> np.ndarray:
    pauses = np.diff([0, *spans.ravel(), len(samples)])[::2] / SAMPLE_RATE
    seconds, spoken = len(samples) / SAMPLE_RATE, np.diff(spans).sum() / SAMPLE_RATE
    lengths = np.log(np.array([seconds, spoken, pauses[0], pauses[-1], pauses.max()]) + 0.1)
    return np.array([spoken / seconds, *lengths])


def recorder_marks(samples: np.ndarray, power: np.ndarray, bands: np.ndarray, speech: np.ndarray) -> np.ndarray:
    """`power` and `bands` are by frame, and `speech` picks frames. The marks are in decibels, and ignore the level."""
    level, fine, by_band = decibels(power[speech].mean()), decibels(power), decibels(bands)
    colour, floor = decibels(bands[speech].mean(0)), np.quantile(by_band, 0.05, axis=0)
    broad = decibels(_broad(bands))
    quietest = np.argsort(broad.mean(1))[: len(broad) // 10 + 1]
    # A codec leaves holes between the peaks of a spectrum, and noise fills them.
    flatness = _broad(fine[speech, 1:]) - decibels(_broad(power[speech, 1:]))
    steps = [np.quantile(broad - np.roll(broad, lag, axis=0), [0.03, 0.97], axis=0).ravel() for lag in _LAGS]
    return np.concatenate(
        [
            colour - level,
            floor - level,
            _broad(colour - floor),
            flatness.mean(0),
            flatness.std(0),
            broad[speech].std(0),
            *steps,
            _waveform_marks(samples),
            _ripple(fine.mean(0)),
            np.sort(_broad_peaks(_ripple(fine[quietest].mean(0))))[-2:],
        ]
    )


def _broad(values: np.ndarray) -> np.ndarray:
    return values.reshape(*values.shape[:-1], _BROAD_BANDS, -1).mean(-1)


def _broad_peaks(ripple: np.ndarray) -> np.ndarray:
    """Hum and whine stand out of the noise floor, at whatever frequency."""
    return ripple[1:].reshape(_BROAD_BANDS, -1).max(1)


def _ripple(spectrum: np.ndarray) -> np.ndarray:
    return spectrum - uniform_filter1d(spectrum, _RIPPLE_BINS)


def _waveform_marks(samples: np.ndarray) -> np.ndarray:
    """Offset, clipping, compression, clicks, drop-outs and coarse quantisation."""
    spread = samples.std() + 1e-9
    scaled = (samples - samples.mean()) / spread
    size, jumps = np.abs(scaled), np.abs(np.diff(scaled, 2))
    second = samples[max(size.argmax() - SAMPLE_RATE // 2, 0) :][:SAMPLE_RATE]
    ratios = [
        abs(samples.mean()) / spread,
        size.max(),
        np.mean(size > 0.98 * size.max()),
        np.mean(np.square(size * size)),
        jumps.max() / (jumps.mean() + 1e-9),
        np.mean(jumps == 0),
        len(np.unique(second)) / len(second),
    ]
    return np.append(2 * decibels(np.array(ratios) + 1e-4), 10 * np.mean(scaled * scaled * scaled))
