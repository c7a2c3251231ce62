"""MFCC, FBANK, VAD and sliding CMVN, equal to those of Kaldi's programs."""

from collections.abc import Collection

import numpy as np
from numba import njit
from scipy import fft

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.did.features.settings import FeatureSettings, MelBands
from isogloss.errors import AudioError

# One segment of the FHVAE.
FEWEST_FRAMES = 20
_WINDOW, _HOP, _FFT = 400, 160, 512
_PREEMPHASIS, _LIFTER = 0.97, 22
_FULL_SCALE = 32768
_FLOOR = np.finfo(np.float32).eps
# So many frames stay in the processor's cache.
_BLOCK = 256


class Features:
    """From samples to `vad` and to each kind. mfcc and fbank also come as `<kind>_cmvn`: speech only, normalised."""

    def __init__(self, settings: FeatureSettings, kinds: Collection[str]) -> None:
        self._settings = settings
        self._filters = {kind: _mel_filters(getattr(settings, kind)) for kind in kinds}
        self._taper = np.hamming(_WINDOW).astype(np.float32)
        bins = settings.mfcc.bins
        lifter = 1 + _LIFTER / 2 * np.sin(np.pi * np.arange(bins) / _LIFTER)
        self._to_cepstra = (fft.dct(np.eye(bins), norm="ortho") * lifter).astype(np.float32)
        self._dither = np.random.default_rng(0).normal(0, settings.dither, _BLOCK * _HOP + _WINDOW).astype(np.float32)

    def __call__(self, samples: np.ndarray) -> dict[str, np.ndarray]:
        count = (len(samples) - _WINDOW) // _HOP + 1
        if count < FEWEST_FRAMES:
            raise AudioError(f"too short: {len(samples) / SAMPLE_RATE:.2f} s, under {FEWEST_FRAMES} frames")
        found = {kind: np.empty((count, filters.shape[1]), np.float32) for kind, filters in self._filters.items()}
        energy = np.empty(count, np.float32)
        frames = np.zeros((_BLOCK, _FFT), np.float32)
        for start in range(0, count, _BLOCK):
            rows = slice(start, start + _BLOCK)
            _cut_frames(samples[start * _HOP :], self._dither, self._taper, frames, energy[rows])
            power = _power(fft.rfft(frames[: count - start]).view(np.float32))
            for kind, filters in self._filters.items():
                np.matmul(power, filters, out=found[kind][rows])
        for mel in found.values():
            np.log(np.maximum(mel, _FLOOR, out=mel), out=mel)
        if "mfcc" in found:
            found["mfcc"] = found["mfcc"] @ self._to_cepstra
            found["mfcc"][:, 0] = energy
        speech = energy > self._settings.vad_threshold + self._settings.vad_mean_scale * energy.mean()
        if not speech.any():
            raise AudioError("it holds no speech")
        for kind in found.keys() & {"mfcc", "fbank"}:
            found[f"{kind}_cmvn"] = sliding_cmvn(found[kind][speech], self._settings.cmvn_frames)
        return found | {"vad": speech.astype(np.float32)}


@njit(cache=True, nogil=True, fastmath=True)
def _cut_frames(
    samples: np.ndarray, dither: np.ndarray, taper: np.ndarray, frames: np.ndarray, energy: np.ndarray
) -> None:
    """Fills `frames`, centred, pre-emphasised and tapered, and their log energy before the last two steps."""
    raw, emphasis = np.empty(_WINDOW, np.float32), np.float32(_PREEMPHASIS)
    later = raw[1:]
    for row in range(len(energy)):
        window, noise, rest = samples[row * _HOP :], dither[row * _HOP :], frames[row, 1:]
        total, squares = np.float32(0), np.float32(0)
        for n in range(_WINDOW):
            raw[n] = window[n] * np.float32(_FULL_SCALE) + noise[n]
            total += raw[n]
        for n in range(_WINDOW):
            raw[n] -= total / np.float32(_WINDOW)
            squares += raw[n] * raw[n]
        energy[row] = np.log(max(squares, _FLOOR))
        frames[row, 0] = (1 - emphasis) * raw[0] * taper[0]
        for n in range(_WINDOW - 1):
            rest[n] = (later[n] - emphasis * raw[n]) * taper[n + 1]


@njit(cache=True, nogil=True, fastmath=True)
def _power(parts: np.ndarray) -> np.ndarray:
    """From real and imaginary parts in turn."""
    power, flat = np.empty(parts.size // 2, np.float32), parts.ravel()
    for n in range(len(power)):
        power[n] = flat[2 * n] * flat[2 * n] + flat[2 * n + 1] * flat[2 * n + 1]
    return power.reshape(len(parts), -1)


@njit(cache=True, nogil=True, error_model="numpy")
def sliding_cmvn(frames: np.ndarray, window: int) -> np.ndarray:
    """Mean and variance over a centred window, which is moved inwards at either end."""
    window, normal = min(window, len(frames)), np.empty_like(frames)
    first = frames[:window].astype(np.float64)
    mean, square = first.sum(0) / window, (first * first).sum(0) / window
    for row in range(len(frames)):
        if 0 < row - window // 2 <= len(frames) - window:
            old, new = frames[row - window // 2 - 1], frames[row - window // 2 - 1 + window]
            for n in range(len(mean)):
                change = (np.float64(new[n]) - old[n]) / window
                mean[n] += change
                square[n] += change * (np.float64(new[n]) + old[n])
        frame, out = frames[row], normal[row]
        for n in range(len(mean)):
            out[n] = (frame[n] - mean[n]) / np.sqrt(max(square[n] - mean[n] * mean[n], 1e-10))
    return normal


def _mel_filters(bands: MelBands) -> np.ndarray:
    """[frequencies, bins]: triangles that are evenly spaced, and straight, on the mel scale."""
    frequencies = np.log1p(fft.rfftfreq(_FFT, 1 / SAMPLE_RATE) / 700)
    edges, step = np.linspace(np.log1p(bands.low_hz / 700), np.log1p(bands.high_hz / 700), bands.bins + 2, retstep=True)
    return np.maximum(1 - np.abs(frequencies[:, None] - edges[1:-1]) / step, 0).astype(np.float32)
