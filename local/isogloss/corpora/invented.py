"""Audio for a recipe's invented test corpus."""

import random
from pathlib import Path

import soundfile
import soxr

from isogloss.audio.espeak import Voice, speak
from isogloss.audio.recording import SAMPLE_RATE


def write_invented_speech(path: Path, text: str = "Seven boats drift by.", rate: int = SAMPLE_RATE) -> float:
    """Synthesised, in a voice that depends on the file's name and folder. Gives its seconds."""
    dice = random.Random(f"{path.parent.name}/{path.name}")
    samples = speak(text, Voice(f"en-us+m{dice.randint(1, 7)}", dice.randint(140, 190), dice.randint(20, 80)))[0]
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, soxr.resample(samples, SAMPLE_RATE, rate), rate, format=path.suffix[1:].upper())
    return len(samples) / SAMPLE_RATE
