"""What a recorder or a room may do to 16 kHz speech. Each fault is drawn once, and then applied alike."""

import io
from collections.abc import Callable

import numpy as np
import soundfile
from scipy import signal

RATE = 16_000

type Fault = Callable[[np.ndarray], np.ndarray]


def gain(rng: np.random.Generator) -> Fault:
    factor = 10 ** (-rng.uniform(10, 30) / 20)
    return lambda speech: factor * speech


def low_pass(rng: np.random.Generator) -> Fault:
    sections = signal.butter(rng.choice([4, 8]), rng.uniform(3000, 6000), fs=RATE, output="sos")
    return lambda speech: signal.sosfilt(sections, speech)


def telephone(_: np.random.Generator) -> Fault:
    sections = signal.butter(6, [300, 3400], "band", fs=RATE, output="sos")
    return lambda speech: _coded(signal.sosfilt(sections, speech), format="WAV", subtype="ULAW")


def silence(rng: np.random.Generator) -> Fault:
    share = rng.uniform(0.3, 1.5)
    return lambda speech: np.append(speech, rng.normal(0, 1e-4, int(share * len(speech))))


def noise(rng: np.random.Generator) -> Fault:
    share, pole = 10 ** (-rng.uniform(10, 30) / 20), rng.choice([0, 0.9])

    def apply(speech: np.ndarray) -> np.ndarray:
        hiss = signal.lfilter([1], [1, -pole], rng.normal(size=len(speech)))
        return speech + share * speech.std() * hiss / hiss.std()

    return apply


def hum(rng: np.random.Generator) -> Fault:
    share, hertz = 10 ** (-rng.uniform(15, 30) / 20), rng.choice([50, 60]) * np.arange(1, 8)[:, None]
    return lambda speech: (
        speech + share * speech.std() * np.sin(2 * np.pi * hertz * np.arange(len(speech)) / RATE).sum(0)
    )


def microphone(rng: np.random.Generator) -> Fault:
    taps = signal.firwin2(257, np.linspace(0, 1, 12) ** 2, 10 ** (rng.normal(0, 7, 12) / 20))
    return lambda speech: signal.fftconvolve(speech, taps, "same")


def room(rng: np.random.Generator) -> Fault:
    """Each speaker sits elsewhere in it."""
    seconds, wet = rng.uniform(0.3, 0.8), rng.uniform(0.4, 1.2)

    def apply(speech: np.ndarray) -> np.ndarray:
        tail = rng.normal(size=int(seconds * RATE)) * np.logspace(0, -3, int(seconds * RATE))
        return speech + wet * signal.fftconvolve(speech, tail / np.linalg.norm(tail))[: len(speech)]

    return apply


def codec(rng: np.random.Generator) -> Fault:
    kind, subtype = [("OGG", "OPUS"), ("MP3", "MPEG_LAYER_III"), ("WAV", "GSM610")][rng.integers(3)]
    strength = {} if kind == "WAV" else {"compression_level": rng.uniform(0.9, 0.99)}
    return lambda speech: _coded(speech, format=kind, subtype=subtype, **strength)


def clipping(rng: np.random.Generator) -> Fault:
    share = rng.uniform(0.1, 0.4)
    return lambda speech: np.clip(speech, -(limit := share * np.abs(speech).max()), limit)


def _coded(speech: np.ndarray, **how: object) -> np.ndarray:
    soundfile.write(stream := io.BytesIO(), speech / max(np.abs(speech).max(), 1), RATE, **how)
    stream.seek(0)
    return soundfile.read(stream, len(speech))[0]


FAULTS = {
    one.__name__: one for one in (gain, low_pass, telephone, silence, noise, hum, microphone, room, codec, clipping)
}
