"""Taking out of speech what the recorder put in: pauses, level, colour and bandwidth."""

from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq
from scipy.ndimage import gaussian_filter1d

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.audio.spectrum import BANDS, CENTRES

# Close to the long-term average spectrum of speech, in decibels by hertz.
_USUAL = {100: -6, 200: 0, 500: 0, 1000: -11.5, 2000: -19.5, 4000: -25.5, 8000: -30.5}
_USUAL_COLOUR = np.interp(np.log(CENTRES), np.log(list(_USUAL)), list(_USUAL.values()))
_TELEPHONE = (CENTRES > 400) & (CENTRES < 3000)
_MOST_CORRECTION_DB, _CUT_OFF_DB = 25, 20
_RMS, _FADE, _EDGE_SHARE = 0.05, 80, 0.1
_RANDOM_COLOUR_DB, _RANDOM_NOISE_DB = 1.5, (-45, -30)


class Band(NamedTuple):
    """In hertz."""

    low: float = 0
    high: float = SAMPLE_RATE / 2


class Cleaning(NamedTuple):
    spans: tuple[tuple[int, int], ...]
    """The samples to keep."""
    gains: tuple[float, ...]
    """Decibels by band."""
    band: Band
    seed: int
    """For a slight random colour and noise, which hide what is left of the recorder's own."""

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.spans) / SAMPLE_RATE

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        centred, generator = samples - samples.mean(), np.random.default_rng(self.seed)
        speech = np.concatenate([_faded(centred[start:end]) for start, end in self.spans])
        size = next_fast_len(len(speech) + 1024, real=True)
        hertz = rfftfreq(size, 1 / SAMPLE_RATE)
        wobble = gaussian_filter1d(generator.normal(size=BANDS), 3)
        gains = np.array(self.gains) + _RANDOM_COLOUR_DB * wobble / wobble.std()
        passed = _passed(hertz, self.band)
        spectrum = rfft(speech, size) * (passed * np.interp(hertz, CENTRES, 10 ** (gains / 20))).astype(np.float32)
        noise = generator.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
        noise *= (passed / np.sqrt(1 + hertz / 500)).astype(np.float32)
        share = 10 ** (generator.uniform(*_RANDOM_NOISE_DB) / 20)
        spectrum += noise * np.float32(share * np.linalg.norm(spectrum) / np.linalg.norm(noise))
        cleaned = irfft(spectrum, size)[: len(speech)]
        return cleaned * np.float32(_RMS / (cleaned.std() + 1e-12))


def band_of(colour: np.ndarray) -> Band:
    """Where a long-term spectrum is not far weaker than that of speech."""
    present = np.flatnonzero(_excess(colour) > -_CUT_OFF_DB)
    return Band(
        round(CENTRES[present[0]]) if present[0] else 0,
        round(CENTRES[present[-1]]) if present[-1] < BANDS - 1 else SAMPLE_RATE / 2,
    )


def equalising_gains(colour: np.ndarray, seconds: float, band: Band) -> tuple[float, ...]:
    """They give speech the usual colour. A short stretch gets only broad ones, which leave its formants alone."""
    inside, width = (band.low <= CENTRES) & (band.high >= CENTRES), 0.5 + 4 / np.sqrt(seconds)
    excess = np.clip(_excess(colour), -_MOST_CORRECTION_DB, _MOST_CORRECTION_DB)
    smooth = gaussian_filter1d(excess[inside], width, mode="nearest")
    return tuple(np.round(-np.interp(CENTRES, CENTRES[inside], smooth), 1).tolist())


def _excess(colour: np.ndarray) -> np.ndarray:
    excess = colour.astype(float) - _USUAL_COLOUR
    return excess - np.median(excess[_TELEPHONE])


def _passed(hertz: np.ndarray, band: Band) -> np.ndarray:
    low = max(band.low, 50)
    rising = np.clip((hertz - low) / (0.3 * low), 0, 1)
    return rising * np.clip((band.high - hertz) / (_EDGE_SHARE * band.high), 0, 1)


def _faded(samples: np.ndarray) -> np.ndarray:
    """So that no join clicks."""
    steps = np.arange(len(samples), dtype=np.float32)
    return samples * np.minimum(np.minimum(steps, steps[::-1]) / _FADE, 1)
