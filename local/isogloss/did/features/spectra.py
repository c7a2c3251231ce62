"""MFCC, FBANK, VAD and sliding CMVN, equal to those of Kaldi's programs."""

from collections.abc import Collection

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from isogloss.data.audio import SAMPLE_RATE, AudioError
from isogloss.did.settings import FeatureSettings, MelBands

# One segment of the FHVAE.
FEWEST_FRAMES = 20
_WINDOW, _HOP, _FFT = 400, 160, 512
_PREEMPHASIS, _LIFTER = 0.97, 22
_FULL_SCALE = 32768
_FLOOR = np.finfo(np.float32).eps
# So many frames stay in the processor's cache.
_BLOCK = 200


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
        for start in range(0, count, _BLOCK):
            rows = slice(start, start + _BLOCK)
            power, energy[rows] = self._power(samples[start * _HOP : (start + _BLOCK - 1) * _HOP + _WINDOW])
            for kind, filters in self._filters.items():
                np.log(np.maximum(power @ filters, _FLOOR), out=found[kind][rows])
        if "mfcc" in found:
            found["mfcc"] = found["mfcc"] @ self._to_cepstra
            found["mfcc"][:, 0] = energy
        speech = energy > self._settings.vad_threshold + self._settings.vad_mean_scale * energy.mean()
        if not speech.any():
            raise AudioError("it holds no speech")
        for kind in found.keys() & {"mfcc", "fbank"}:
            found[f"{kind}_cmvn"] = sliding_cmvn(found[kind][speech], self._settings.cmvn_frames)
        return found | {"vad": speech.astype(np.float32)}

    def _power(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's power spectrum and log energy."""
        frames = sliding_window_view(samples * _FULL_SCALE + self._dither[: len(samples)], _WINDOW)[::_HOP]
        frames = frames - frames.mean(1, keepdims=True)
        energy = np.log(np.maximum(np.einsum("ij,ij->i", frames, frames), _FLOOR))
        padded = np.zeros((len(frames), _FFT), np.float32)
        padded[:, 0] = (1 - _PREEMPHASIS) * frames[:, 0]
        np.subtract(frames[:, 1:], _PREEMPHASIS * frames[:, :-1], out=padded[:, 1:_WINDOW])
        padded[:, :_WINDOW] *= self._taper
        parts = fft.rfft(padded).view(np.float32)
        parts *= parts
        return parts[:, ::2] + parts[:, 1::2], energy


def sliding_cmvn(frames: np.ndarray, window: int) -> np.ndarray:
    """Mean and variance over a centred window, which is moved inwards at either end."""
    window = min(window, len(frames))
    sums = np.zeros((2, len(frames) + 1, frames.shape[1]))
    sums[0, 1:] = frames
    np.square(sums[0], out=sums[1])
    np.cumsum(sums, axis=1, out=sums)
    mean, square = (sums[:, window:] - sums[:, :-window]) / window
    spread = np.sqrt(np.maximum(square - mean**2, 1e-10), dtype=np.float32)
    starts = np.clip(np.arange(len(frames)) - window // 2, 0, len(frames) - window)
    return (frames - mean.astype(np.float32)[starts]) / spread[starts]


def _mel_filters(bands: MelBands) -> np.ndarray:
    """[frequencies, bins]: triangles that are evenly spaced, and straight, on the mel scale."""
    frequencies = np.log1p(fft.rfftfreq(_FFT, 1 / SAMPLE_RATE) / 700)
    edges, step = np.linspace(np.log1p(bands.low_hz / 700), np.log1p(bands.high_hz / 700), bands.bins + 2, retstep=True)
    return np.maximum(1 - np.abs(frequencies[:, None] - edges[1:-1]) / step, 0).astype(np.float32)
