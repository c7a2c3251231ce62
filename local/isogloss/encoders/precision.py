"""What `--precision auto` means: bf16 where it is fast and proves faithful to fp32, otherwise fp32.

How much bf16 costs depends on the weights and on the clip's length: wav2vec2-base-960h loses little on 5 s and
much on 0.1 s. So each encoder is tried on built-in speech, once for each band of lengths.
"""

import bisect
import contextlib
import functools
import logging
from collections.abc import Callable

import numpy as np
import torch

from isogloss.data.audio import SAMPLE_RATE
from isogloss.data.espeak import Voice, speak
from isogloss.data.text import read_text, write_text
from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.encoder import Encoder
from isogloss.encoders.ops import has_native_bf16
from isogloss.encoders.pooling import pool
from isogloss.machine import cache_folder

# Raise this whenever the trial or the arithmetic changes, to retire stored verdicts.
_TRIAL_VERSION = 1
_BAND_EDGES_SECONDS = (0.25, 4.0)
_TRIAL_SECONDS = (np.linspace(0.025, 0.25, 24), np.linspace(0.25, 1.0, 12), np.full(3, 4.0))
# In 1 - cosine. A few clips must stand for millions, so they get far less than the 1e-3 that is allowed.
_TYPICAL_ERROR, _WORST_ERROR = 1e-4, 5e-4
_SENTENCES = {
    "en-us+f3": "Seven children watched the yellow boats drift under the bridge, while their mother counted change.",
    "de+m2": "Am frühen Morgen fuhr der Zug langsam durch das enge Tal, und niemand sprach ein einziges Wort.",
    "es+m7": "La vecina guardaba las llaves debajo de una maceta, junto a la puerta azul de la cocina vieja.",
}
log = logging.getLogger(__name__)


def length_band(samples: int) -> int:
    return bisect.bisect(_BAND_EDGES_SECONDS, samples / SAMPLE_RATE)


def choose_precision(
    checkpoint: Checkpoint, top_layer: int, device: torch.device, band: int, load: Callable[[str], Encoder]
) -> str:
    if not has_native_bf16(device):
        return "fp32"
    trial = f"{checkpoint.identity}-{top_layer}-{band}-{device.type}-{torch.__version__}-{_TRIAL_VERSION}"
    verdict = cache_folder() / "precision" / trial
    if verdict.exists():
        return "bf16" if read_text(verdict) == "bf16" else "fp32"
    errors = _errors(load("bf16"), load("fp32"), _trial_clips(band))
    typical, worst = np.median(errors), errors.max()
    precision = "bf16" if typical <= _TYPICAL_ERROR and worst <= _WORST_ERROR else "fp32"
    log.info("bf16 trial, length band %d: 1 - cosine is %.1e, at worst %.1e; using %s", band, typical, worst, precision)
    # The verdict only saves time, so a read-only home must not stop the run.
    with contextlib.suppress(OSError):
        write_text(verdict, precision)
    return precision


def _errors(narrow: Encoder, wide: Encoder, clips: list[np.ndarray]) -> np.ndarray:
    """Each clip's worst 1 - cosine, over layers and poolings."""
    lengths = [wide.frame_count(len(clip)) for clip in clips]
    errors = []
    for pair in zip(narrow.hidden_states(clips), wide.hidden_states(clips), strict=True):
        rough, exact = (pool(state, lengths, ("max", "std", "neurons")) for state in pair)
        for name in exact:
            # The deviation of a single frame is zero at any precision.
            errors.append((1 - torch.cosine_similarity(rough[name], exact[name])) * exact[name].any(1))
    return torch.stack(errors).amax(0).cpu().numpy()


def _trial_clips(band: int) -> list[np.ndarray]:
    speech, lengths = _trial_speech(), (_TRIAL_SECONDS[band] * SAMPLE_RATE).astype(int)
    starts = np.linspace(0, len(speech) - lengths[-1], len(lengths)).astype(int)
    return [speech[start : start + length] for start, length in zip(starts, lengths, strict=True)]


@functools.cache
def _trial_speech() -> np.ndarray:
    speech = np.concatenate([speak(text, Voice(voice))[0] for voice, text in _SENTENCES.items()])
    return speech + np.random.default_rng(0).normal(0, 1e-3, len(speech)).astype(np.float32)
