"""What `--precision auto` and `int8` mean: the fastest arithmetic that proves faithful to fp32.

How much narrow arithmetic costs depends on the weights and on the clip's length: wav2vec2-base-960h loses little on
5 s and much on 0.1 s. So each encoder is tried on built-in speech, once for each band of lengths.
"""

import bisect
import contextlib
import functools
import itertools
import logging
from collections.abc import Callable

import numpy as np
import torch

from isogloss.audio.espeak import speak_afresh
from isogloss.audio.recording import SAMPLE_RATE
from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.families.encoder import Encoder, Overflow
from isogloss.encoders.pooling import pool
from isogloss.neural.devices import has_fast_int8, has_native_bf16
from isogloss.runtime.machine import cache_folder
from isogloss.runtime.text import read_json, write_json

# Raise this whenever the trial or the arithmetic changes, to retire stored verdicts.
_TRIAL_VERSION = 4
_BAND_EDGES_SECONDS = (0.25, 4.0)
_BAND_NAMES = ("under 0.25 s", "of 0.25 to 4 s", "of 4 s or more")
_TRIAL_SECONDS = (np.linspace(0.025, 0.25, 24), np.linspace(0.25, 1.0, 12), np.full(3, 4.0))
# The typical and the worst 1 - cosine. A few clips must stand for millions, so they get far less than the 1e-3 that
# auto allows, or the 1e-2 that int8 does.
_ALLOWED = {"auto": (1e-4, 5e-4), "int8": (3e-3, 6e-3)}
_SENTENCES = {
    "en-us+f3": "Seven children watched the yellow boats drift under the bridge, while their mother counted change.",
    "de+m2": "Am frühen Morgen fuhr der Zug langsam durch das enge Tal, und niemand sprach ein einziges Wort.",
    "es+m7": "La vecina guardaba las llaves debajo de una maceta, junto a la puerta azul de la cocina vieja.",
}
log = logging.getLogger(__name__)


def length_band(samples: int) -> int:
    return bisect.bisect(_BAND_EDGES_SECONDS, samples / SAMPLE_RATE)


def choose_precision(
    asked: str, checkpoint: Checkpoint, top_layer: int, device: torch.device, band: int, load: Callable[[str], Encoder]
) -> str:
    if asked not in _ALLOWED:
        return asked
    # On a GPU fp16 is as fast as bf16, and eight times finer.
    usable = asked == "int8" or has_fast_int8(device), device.type == "cuda", has_native_bf16(device)
    for precision in itertools.compress(("int8", "fp16", "bf16"), usable):
        arithmetic = f"{precision}-{device.type}-{torch.backends.cpu.get_cpu_capability()}-{has_native_bf16(device)}"
        trial = f"{checkpoint.identity}-{top_layer}-{band}-{arithmetic}-{torch.__version__}-{_TRIAL_VERSION}"
        if (stored := cache_folder() / "precision" / trial).exists():
            errors = read_json(stored)
        else:
            found = _errors(load(precision), load("fp32"), _trial_clips(band))
            errors = {"typical": float(np.median(found)), "worst": float(found.max())}
            # The verdict only saves time, so a read-only home must not stop the run.
            with contextlib.suppress(OSError):
                write_json(stored, errors)
        if errors["typical"] <= _ALLOWED[asked][0] and errors["worst"] <= _ALLOWED[asked][1]:
            return precision
        outcome = f"{precision} is not used for clips {_BAND_NAMES[band]}: 1 - cosine reached {errors['worst']:.2g}"
        log.log(logging.WARNING if precision == asked else logging.DEBUG, "%s in a trial", outcome)
    return "fp32"


def _errors(narrow: Encoder, wide: Encoder, clips: list[np.ndarray]) -> np.ndarray:
    """Each clip's worst 1 - cosine, over layers and poolings."""
    packing, errors = wide.packing(clips), []
    try:
        for pair in zip(narrow.hidden_states(clips, packing), wide.hidden_states(clips, packing), strict=True):
            rough, exact = (pool(state, packing, ("max", "std", "neurons"), narrow.compute.fused) for state in pair)
            for name in exact:
                # The deviation of a single frame is zero at any precision.
                errors.append((1 - torch.cosine_similarity(rough[name], exact[name])) * exact[name].any(1))
    except Overflow:
        return np.ones(len(clips))
    return torch.stack(errors).amax(0).nan_to_num(1).cpu().numpy()


def _trial_clips(band: int) -> list[np.ndarray]:
    speech, lengths = _trial_speech(), (_TRIAL_SECONDS[band] * SAMPLE_RATE).astype(int)
    starts = np.linspace(0, len(speech) - lengths[-1], len(lengths)).astype(int)
    return [speech[start : start + length] for start, length in zip(starts, lengths, strict=True)]


@functools.cache
def _trial_speech() -> np.ndarray:
    speech = speak_afresh(_SENTENCES)
    return speech + np.random.default_rng(0).normal(0, 1e-3, len(speech)).astype(np.float32)
