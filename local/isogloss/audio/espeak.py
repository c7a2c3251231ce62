"""Speech synthesis with espeak-ng, from phonemes, with the time of each."""

import atexit
import ctypes
import functools
import itertools
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import espeakng_loader
import numpy as np
import soxr

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.errors import IsoglossError

# From espeak-ng's speak_lib.h.
_SYNCHRONOUS, _PHONEME_EVENTS, _DONT_EXIT = 2, 1, 0x8000
_UTF8, _PHONEME_INPUT, _END_PAUSE = 1, 0x100, 0x1000
_END_OF_LIST, _PHONEME_EVENT = 0, 7
_RATE, _PITCH = 1, 3


class Voice(NamedTuple):
    name: str
    words_per_minute: int = 165
    pitch: int = 50


class Sound(NamedTuple):
    """A phoneme in espeak's spelling, or a pause, which starts with an underscore."""

    phoneme: str
    start: float
    end: float


class _Event(ctypes.Structure):
    _fields_ = (
        *[(name, ctypes.c_int) for name in ("type", "identifier", "text_position", "length", "milliseconds", "sample")],
        ("user_data", ctypes.c_void_p),
        ("phoneme", ctypes.c_char * 8),
    )


_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(_Event))


def speak(text: str, voice: Voice, seed: int = 0) -> tuple[np.ndarray, list[Sound]]:
    """16 kHz samples and the sounds in them. Phonemes in the text stand between [[ and ]]."""
    library, rate = _library()
    blocks: list[np.ndarray] = []
    onsets: list[tuple[str, float]] = []

    @_Callback
    def collect(samples: Any, count: int, events: Any) -> int:
        if count:
            blocks.append(np.ctypeslib.as_array(samples, (count,)) / np.float32(32768))
        for event in events:
            if event.type == _END_OF_LIST:
                break
            if event.type == _PHONEME_EVENT:
                onsets.append((event.phoneme.decode(), event.sample / rate))
        return 0

    _choose(voice)
    library.espeak_ng_SetRandSeed(ctypes.c_long(seed + 1))
    library.espeak_SetSynthCallback(collect)
    encoded = text.encode()
    flags = _UTF8 | _PHONEME_INPUT | _END_PAUSE
    library.espeak_Synth(encoded, ctypes.c_size_t(len(encoded) + 1), 0, 0, 0, flags, None, None)
    samples = soxr.resample(np.concatenate(blocks), rate, SAMPLE_RATE)
    ends = [onset for _, onset in onsets[1:]] + [len(samples) / SAMPLE_RATE]
    return samples, [Sound(phoneme, start, end) for (phoneme, start), end in zip(onsets, ends, strict=True)]


def speak_afresh(texts: Mapping[str, str]) -> np.ndarray:
    """Each voice's text in turn, the same every time. espeak's output depends on what its process has said before."""
    words = [sys.executable, "-P", "-m", __name__, *itertools.chain(*texts.items())]
    done = subprocess.run(words, capture_output=True)
    if done.returncode:
        raise IsoglossError("espeak-ng did not speak. Reinstall espeakng-loader.")
    return np.frombuffer(done.stdout, np.float32)


def phonemes_of(word: str, voice: Voice) -> list[str]:
    """espeak's pronunciation, with ' or , before stressed vowels."""
    library, _ = _library()
    _choose(voice)
    text = ctypes.c_char_p(word.encode())
    return library.espeak_TextToPhonemes(ctypes.byref(text), _UTF8, ord(" ") << 8).decode().split()


def _choose(voice: Voice) -> None:
    library, _ = _library()
    if library.espeak_SetVoiceByName(voice.name.encode()):
        raise IsoglossError(f"espeak-ng has no voice {voice.name}. Reinstall espeakng-loader.")
    library.espeak_SetParameter(_RATE, voice.words_per_minute, 0)
    library.espeak_SetParameter(_PITCH, voice.pitch, 0)


@functools.cache
def _library() -> tuple[ctypes.CDLL, int]:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    # espeak-ng cuts its data path at 160 bytes, which a deep checkout exceeds.
    short = Path(tempfile.mkdtemp(prefix="espeak")) / "espeak-ng-data"
    atexit.register(shutil.rmtree, short.parent)
    short.symlink_to(espeakng_loader.get_data_path())
    rate = library.espeak_Initialize(_SYNCHRONOUS, 0, bytes(short), _PHONEME_EVENTS | _DONT_EXIT)
    if rate <= 0:
        raise IsoglossError("espeak-ng did not start. Reinstall espeakng-loader.")
    return library, rate


if __name__ == "__main__":
    for _name, _text in itertools.batched(sys.argv[1:], 2, strict=True):
        sys.stdout.buffer.write(speak(_text, Voice(_name))[0].tobytes())
