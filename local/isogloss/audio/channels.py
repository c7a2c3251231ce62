"""Whether a recording's channels can be mixed, and which is whose where they cannot."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

FRAME_SECONDS = 0.2
# In decibels. A channel holds speech if it rises so far above its own floor, and is not so far under the loudest.
_RISE, _FAINTEST = 10, 40
_LOUD_WITHIN, _LEAD = 15, 3
# How far the balance of two channels swings: with a voice on each side of one recorder, and with a microphone each.
_SIDED, _APART = 10, 18
# A mean keeps a channel's sound if the two correlate so well, and if it has this share of what silence would leave.
_FAITHFUL, _LEAST_POWER = 0.95, 0.8
# Spectra that overlap less are of different things, however alike they rise and fall.
_LEAST_OVERLAP, _BAND_HERTZ = 0.4, 250


class Mixing(NamedTuple):
    channel: int | None = None
    """The clearest, if the mean would cancel, colour or drown it."""
    swing: float = 0

    @property
    def has_sides(self) -> bool:
        return self.swing > _SIDED

    @property
    def is_apart(self) -> bool:
        """The channels hold different speech."""
        return self.swing > _APART


def frame_levels(samples: np.ndarray, rate: int) -> np.ndarray:
    """[frames, channels] in decibels, from [samples, channels]."""
    size = max(round(FRAME_SECONDS * rate), 1)
    frames = np.ascontiguousarray(samples.T[:, : len(samples) // size * size]).reshape(
        samples.shape[1], len(samples) // size, size
    )
    return 10 * np.log10(frames.var(2).T + 1e-12)


def mixing_of(samples: np.ndarray, rate: int) -> Mixing:
    """`samples` is [samples, channels]."""
    if all(np.array_equal(samples[:, 0], other) for other in samples.T[1:]):
        return Mixing()
    levels, covariance = frame_levels(samples, rate), np.cov(samples.T, bias=True)
    pairs = itertools.combinations(_with_speech(levels), 2)
    swing = max((_greatest_lead(levels, a, b) + _greatest_lead(levels, b, a) for a, b in pairs), default=0)
    # Steady hiss may be the louder channel.
    rises = np.ptp(np.quantile(levels, [0.1, 0.98], axis=0), axis=0) if len(levels) else np.zeros(len(covariance))
    powers = covariance.diagonal() * (rises >= rises.max() / 3)
    best, rivals = int(powers.argmax()), np.flatnonzero(powers > powers.max() / 100)
    if any(_overlap(samples[:, best], samples[:, other], rate) < _LEAST_OVERLAP for other in rivals if other != best):
        return Mixing(swing=math.inf)
    power, of_mean = covariance[best, best], covariance.mean()
    is_faithful = covariance[best].mean() >= _FAITHFUL * np.sqrt(power * max(of_mean, 0))
    keeps_power = of_mean >= _LEAST_POWER * power / len(covariance) ** 2
    return Mixing(None if is_faithful and keeps_power else best, swing)


def own_channel(levels: np.ndarray, stretches: Sequence[tuple[float, float]]) -> int | None:
    """The channel that leads while the speaker talks and not otherwise, if one clearly does. `levels` cover it all."""
    if len(spoken := _with_speech(levels)) < 2:
        return None
    relative = np.column_stack([levels[:, channel] - _high(levels[:, channel], len(levels)) for channel in spoken])
    second, first = np.sort(relative)[:, -2:].T
    leads = (relative == first[:, None]) & ((first > -_LOUD_WITHIN) & (first - second > _LEAD))[:, None]
    is_talking = np.zeros(len(levels), bool)
    for start, end in stretches:
        is_talking[round(start / FRAME_SECONDS) : round(end / FRAME_SECONDS)] = True
    shares = leads[is_talking].sum(0) / np.maximum(leads.sum(0), 1)
    rival, best = np.sort(shares)[-2:]
    return spoken[shares.argmax()] if best > 3 * rival or (best > 0.85 and best - rival > 0.15) else None


def _overlap(first: np.ndarray, second: np.ndarray, rate: int) -> float:
    """Of their long-term spectra, from 0 to 1."""
    size = min(max(rate // _BAND_HERTZ, 2), len(first))
    frames = np.stack([first, second])[:, : len(first) // size * size].reshape(2, -1, size)
    spectra = np.linalg.norm(np.fft.rfft(frames * np.hanning(size).astype(np.float32)), axis=1)
    return float(spectra[0] @ spectra[1] / (np.linalg.norm(spectra, axis=1).prod() + 1e-30))


def _with_speech(levels: np.ndarray) -> list[int]:
    if len(levels) < 2:
        return []
    peaks = np.array([_high(channel, len(levels)) for channel in levels.T])
    rises = peaks - np.quantile(levels, 0.1, axis=0)
    return np.flatnonzero((rises > _RISE) & (peaks > peaks.max() - _FAINTEST)).tolist()


def _greatest_lead(levels: np.ndarray, channel: int, other: int) -> float:
    loud = levels[levels[:, channel] > _high(levels[:, channel], len(levels)) - _LOUD_WITHIN]
    return _high(loud[:, channel] - loud[:, other], len(levels))


def _high(values: np.ndarray, frames: int) -> float:
    """Nearly the highest, so that a cough or a knock does not count."""
    return float(np.sort(values)[-max(2, frames // 50) :][0])
