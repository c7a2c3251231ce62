"""How often the landscape claims a dialect that is not there, and finds one that is.

Usage: claims.py SPEECH_ACCENT_ARCHIVE [--rounds N] [--seed N] [--encoder NAME]
"""

import argparse
import functools
import itertools
import json
import logging
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from channel_faults import FAULTS, RATE
from isogloss import commands
from isogloss.audio.recording import Recording
from isogloss.data.datadir import DataDir

MOST_FALSE_CLAIMS, FEWEST_FOUND = 0.05, 0.8
SIZES, SECONDS = (8, 12, 20, 30), (5, 8, 12)
LEAKS = ("copies", "two names", "five names")


class Trial(NamedTuple):
    kind: str
    tracking: float
    """The share of one group, and one less that of the other, which has the fault."""
    is_real: bool = False
    """Whether the groups are English and Arabic speakers, and not English speakers dealt at random."""


def trials() -> Iterator[Trial]:
    yield Trial("none", 0.5)
    yield from itertools.starmap(Trial, itertools.product([*FAULTS, "mixed", "mixed", "interviewer"], (1, 0.8)))
    yield from (Trial(kind, 1) for kind in LEAKS)
    yield from (Trial(kind, 0.5, is_real=True) for kind in ("none", "mixed", "mixed", "mixed", "mixed"))


@functools.cache
def speech_of(path: Path) -> np.ndarray:
    with Recording(path) as recording:
        samples = recording.read(1, min(recording.duration - 0.5, 25))
    return 0.5 * samples / np.abs(samples).max()


def corpus(trial: Trial, archive: Path, rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    """Each speaker's group and audio."""
    english, arabic = (list(rng.permutation(sorted(archive.glob(f"recordings/{n}*")))) for n in ("english", "arabic"))
    size, length = rng.choice(SIZES[1:] if trial.is_real else SIZES), RATE * rng.choice(SECONDS)
    names = rng.choice(list(FAULTS), rng.integers(2, 4), replace=False) if trial.kind == "mixed" else [trial.kind]
    faults, interviewers = [FAULTS[name](rng) for name in names if name in FAULTS], [english.pop(), english.pop()]
    for group, share in {"north": 1 - trial.tracking, "south": trial.tracking}.items():
        pool = arabic if trial.is_real and group == "south" else english
        if trial.kind in LEAKS:
            parts = 5 if trial.kind == "five names" else 2
            for speech in (speech_of(pool.pop()) for _ in range(size // parts + 1)):
                clips = [speech, 0.5 * speech] if trial.kind == "copies" else np.array_split(speech, parts)
                yield from ((group, clip[:length]) for clip in clips)
            continue
        for number in range(size):
            speech, has_fault = speech_of(pool.pop())[:length], number < round(share * size)
            if trial.kind == "interviewer":
                question = np.roll(speech_of(interviewers[has_fault]), rng.integers(20 * RATE))[: length // 2]
                speech = np.append(question, speech)
            yield group, functools.reduce(lambda audio, fault: fault(audio), faults * has_fault, speech)


def verdict(speakers: Iterator[tuple[str, np.ndarray]], encoder: str, folder: Path) -> str:
    tables: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for number, (group, audio) in enumerate(speakers):
        soundfile.write(path := folder / f"{number}.wav", audio / max(np.abs(audio).max(), 1), RATE)
        for name, value in {"wav.scp": str(path), "utt2spk": f"s{number:03d}", "utt2lang": group}.items():
            tables[name][f"s{number:03d}-1"] = value
    DataDir(dict(tables)).write(data := folder / "data")
    commands.run(["embed", str(data), str(folder / "embed"), "--cleaned-only", "--encoder", encoder])
    commands.run(["landscape", str(data), str(folder / "embed"), str(folder / "out")])
    claim = json.loads((folder / "out" / "results.json").read_text()).get("claim")
    return claim["verdict"] if claim else "too few speakers"


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--encoder", default="whisper-tiny")
    options, verdicts = parser.parse_args(), defaultdict[Trial, Counter[str]](Counter)
    logging.disable(logging.WARNING)
    for number, trial in enumerate(list(trials()) * options.rounds):
        with tempfile.TemporaryDirectory() as folder:
            speakers = corpus(trial, options.archive, np.random.default_rng([options.seed, number]))
            verdicts[trial][found := verdict(speakers, options.encoder, Path(folder))] += 1
        print(number, *trial, found, file=sys.stderr, flush=True)
    for trial, counts in verdicts.items():
        labels = "real" if trial.is_real else "random"
        print(f"{labels} labels, {trial.kind}, tracking {trial.tracking:.0%}: {dict(counts)}")
    false, true = (sum((c for t, c in verdicts.items() if t.is_real == real), Counter()) for real in (False, True))
    print(f"False claims: {false['found']} of {false.total()}. Real accents found: {true['found']} of {true.total()}.")
    return false["found"] <= MOST_FALSE_CLAIMS * false.total() and true["found"] >= FEWEST_FOUND * true.total()


if __name__ == "__main__":
    sys.exit(not main())
