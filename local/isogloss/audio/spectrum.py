"""Short-time spectra, and the bands in which a recording's colour is measured."""

import numpy as np
from scipy.fft import rfft

from isogloss.audio.recording import SAMPLE_RATE

WINDOW, HOP, BANDS = 512, 256, 40
FREQUENCIES = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)
_TAPER = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
_EDGES = 700 * np.expm1(np.linspace(np.log1p(40 / 700), np.log1p(SAMPLE_RATE / 2 / 700), BANDS + 2))
CENTRES = _EDGES[1:-1]
"""Of the bands, in hertz, evenly spaced in mels."""
_TRIANGLES = np.stack([np.interp(FREQUENCIES, _EDGES[band : band + 3], [0, 1, 0]) for band in range(BANDS)], axis=1)
_BAND_MEANS = (_TRIANGLES / _TRIANGLES.sum(0)).astype(np.float32)


def power_spectra(samples: np.ndarray) -> np.ndarray:
    """[frames, frequencies]. White noise has its variance in each."""
    padded = np.pad(samples, (0, max(WINDOW - len(samples), 0)))
    spectra = rfft(np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[::HOP] * _TAPER)
    return (spectra.real**2 + spectra.imag**2) / (_TAPER @ _TAPER)


def in_bands(power: np.ndarray) -> np.ndarray:
    return power @ _BAND_MEANS


def decibels(power: np.ndarray | float) -> np.ndarray:
    return 10 * np.log10(power + np.float32(1e-14))
