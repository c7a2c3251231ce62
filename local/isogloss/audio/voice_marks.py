"""What tells one voice from another, and one stretch of audio from every other."""

import numpy as np
from scipy.fft import dct, irfft

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.audio.spectrum import BANDS, CENTRES, FREQUENCIES, HOP, decibels

_WINDOW_SECONDS = 0.5
VOICE_WIDTH = 2 * BANDS
_SHORTEST_PERIOD, _LONGEST_PERIOD = SAMPLE_RATE // 400, SAMPLE_RATE // 70
_STEPS, _PRINT_BANDS = 16, 8
FINGERPRINT_WIDTH = _STEPS * _PRINT_BANDS


def voice_windows(power: np.ndarray, bands: np.ndarray) -> np.ndarray:
    """From frames of speech, a row each half second: the pitch, and the cepstra of the louder and softer frames."""
    cepstra = dct(decibels(bands), norm="ortho")
    loudness, rows = decibels(bands[:, CENTRES < 1500].mean(1)), []
    count = max(round(len(bands) * HOP / SAMPLE_RATE / _WINDOW_SECONDS), 1)
    for frames in np.array_split(np.arange(len(bands)), count):
        ranked = frames[np.argsort(loudness[frames])]
        soft, loud = ranked[: (len(ranked) + 1) // 2], ranked[len(ranked) // 2 :]
        of_soft, of_loud = cepstra[soft].mean(0), cepstra[loud].mean(0)
        rows.append([_log_pitch(power[loud]), of_loud[0] - of_soft[0], *of_loud[1:], *of_soft[1:]])
    return np.array(rows)


def _log_pitch(power: np.ndarray) -> float:
    periodicity = irfft(np.sqrt(power) * (FREQUENCIES < 1500))[:, _SHORTEST_PERIOD:_LONGEST_PERIOD]
    return float(np.log(SAMPLE_RATE / np.median(periodicity.argmax(1) + _SHORTEST_PERIOD)))


def fingerprint(bands: np.ndarray) -> np.ndarray:
    """A unit vector of how the spectrum moves. It survives a change of level, colour, rate or codec."""
    telephone = np.flatnonzero(CENTRES > 300)[: 3 * _PRINT_BANDS]
    roots = np.cbrt(bands[:, telephone] / (bands[:, telephone].mean(0) + 1e-14))
    pattern = dct(dct(roots, axis=0, norm="ortho")[1 : _STEPS + 1], axis=1, norm="ortho")[:, 1 : _PRINT_BANDS + 1]
    # Coarse shapes are common to all who say a word, so the finer ones count for more.
    pattern = np.pad(pattern, ((0, _STEPS - len(pattern)), (0, 0))) * np.sqrt(
        np.outer(np.arange(1, _STEPS + 1), np.arange(1, _PRINT_BANDS + 1))
    )
    return pattern.ravel() / (np.linalg.norm(pattern) + 1e-9)
