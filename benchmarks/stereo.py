"""Whether channels are mixed, picked or refused rightly, on real speech in simulated rooms.

Usage: stereo.py FOLDER [SEED], where FOLDER holds recordings of different speakers that last 12 s or more.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve

from isogloss.audio.channels import frame_levels, mixing_of, own_channel
from isogloss.audio.recording import AUDIO_SUFFIXES, SAMPLE_RATE, Recording
from isogloss.corpora.files import files_in
from timing import verdict

TRIALS, SECONDS, TURN = 60, 12, 3


def in_room(speech: np.ndarray, rng: np.random.Generator, direct: float) -> np.ndarray:
    """At the speech's own level. `direct` is the direct sound over the reverberation, in decibels."""
    times = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    tail = rng.normal(size=len(times)) * 10 ** (-3 * times / rng.uniform(0.2, 0.6))
    response = tail / np.linalg.norm(tail)
    response[rng.integers(40)] += 10 ** (direct / 20)
    return fftconvolve(speech, response / np.linalg.norm(response))[: len(speech)]


def main(folder: Path, seed: int) -> bool:
    rng, paths = np.random.default_rng(seed), files_in(folder, AUDIO_SUFFIXES)

    def voice() -> np.ndarray:
        with Recording(paths[rng.integers(len(paths))]) as recording:
            speech = np.resize(recording.read(0, recording.duration), SECONDS * SAMPLE_RATE)
        return speech / speech.std()

    def recorded(*channels: np.ndarray) -> np.ndarray:
        gains = [1, 10 ** rng.uniform(-0.5, 0.5)]
        return (np.stack(channels, 1) + rng.normal(0, 0.003, (len(channels[0]), 2))) * gains

    def is_one_voice(near: float, far: float) -> bool:
        speech = voice()
        return not mixing_of(recorded(in_room(speech, rng, near), in_room(speech, rng, far)), SAMPLE_RATE).is_apart

    def is_told_apart(bleed: float) -> bool:
        is_first = np.arange(SECONDS * SAMPLE_RATE) // (TURN * SAMPLE_RATE) % 2 == 0
        first, second, share = voice() * is_first, voice() * ~is_first, 10 ** (-bleed / 20)
        both = recorded(first + share * in_room(second, rng, 0), second + share * in_room(first, rng, 0))
        turns = [(start, start + TURN) for start in range(0, SECONDS, TURN)]
        owners = [own_channel(frame_levels(both, SAMPLE_RATE), turns[side::2]) for side in (0, 1)]
        return mixing_of(both, SAMPLE_RATE).is_apart and owners == [0, 1]

    trials: dict[str, Callable[[], bool]] = {
        "one voice, a stereo recorder: usable": lambda: is_one_voice(5, 5),
        "one voice, a near and a far microphone: usable": lambda: is_one_voice(20, -5),
        "two voices, 20 dB apart: each on its channel": lambda: is_told_apart(20),
        "two voices, 10 dB apart: each on its channel": lambda: is_told_apart(10),
    }
    met = [verdict(name, sum(trial() for _ in range(TRIALS)) / TRIALS, 0.95) for name, trial in trials.items()]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0))
