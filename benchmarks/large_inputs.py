"""Validating a million utterances, and the memory that a long field recording takes to embed."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from isogloss.data.datadir import DataDir
from timing import machine, time_command, verdict

RATE = 48_000


def validate(folder: Path, utterances: int) -> tuple[float, float]:
    names = [f"spk{n // 100:05d}-rec{n // 50:05d}-{n % 50:02d}" for n in range(utterances)]
    tables = {
        "utt2spk": {name: name[:8] for name in names},
        "utt2lang": {name: f"variety{n // 100 % 17}" for n, name in enumerate(names)},
        "segments": {
            name: f"{name[9:17]} {n % 50 * 6.25} {n % 50 * 6.25 + 1 + n % 499 / 100}" for n, name in enumerate(names)
        },
        "text": {name: f"these are the words of utterance number {n} 한국어" for n, name in enumerate(names)},
        "wav.scp": {name[9:17]: f"/corpus/{name[9:17]}.wav" for name in names},
    }
    DataDir(tables).write(folder / "data")
    seconds, peak = time_command("data", "validate", "--no-feats", folder / "data")
    print(f"{utterances:,} utterances: {seconds:.1f} s, {peak:.2f} GB")
    return seconds, peak


def embed(folder: Path, minutes: int) -> float:
    minute = np.random.default_rng(0).normal(0, 0.1, (60 * RATE, 2))
    with soundfile.SoundFile(folder / "field.wav", "w", RATE, 2) as recording:
        for _ in range(minutes):
            recording.write(minute)
    DataDir({"wav.scp": {"field": str(folder / "field.wav")}}).write(folder / "one")
    options = "--encoder", "whisper-tiny", "--layers", "2"
    seconds, peak = time_command("embed", folder / "one", folder / f"out{minutes}", *options)
    print(f"{minutes} minutes of 48 kHz stereo: {seconds:.0f} s, {peak:.2f} GB")
    return peak


def main() -> bool:
    print(machine())
    with tempfile.TemporaryDirectory() as name:
        _, (seconds, peak) = (validate(Path(name), utterances) for utterances in (100_000, 1_000_000))
        short, long = (embed(Path(name), minutes) for minutes in (3, 180))
    targets = ("seconds to validate", seconds, 20), ("GB", peak, 2), ("memory, 3 h over 3 min", long / short, 1.2)
    met = [verdict(*target, at_most=True) for target in targets]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
