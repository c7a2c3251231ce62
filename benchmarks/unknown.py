"""How often `identify` answers unknown: for known varieties, for another language, and for what is no speech."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from channel_faults import RATE
from isogloss import api, commands
from isogloss.audio.recording import AUDIO_SUFFIXES
from isogloss.corpora.files import files_in
from isogloss.data.datadir import DataDir
from timing import verdict

MOST_OF_A_FOLDER = 100


def non_speech() -> Iterator[np.ndarray]:
    rng = np.random.default_rng(0)
    for seconds in (1, 4, 12):
        times = np.arange(seconds * RATE) / RATE
        white, turns = rng.normal(size=len(times)), 2 * np.pi * times
        notes = 220 * 2 ** (rng.integers(0, 24, (3, 4 * seconds)).repeat(RATE // 4, axis=1) / 12)
        plucked = np.exp(-8 * (times % 0.25))
        yield from (0 * white, white, signal.lfilter([1], [1, -0.95], white), np.cumsum(white))
        yield from (white * np.sin(2 * turns), white * plucked**8, (rng.random(len(times)) < 1e-3) * 1.0)
        yield from (np.sin(440 * turns), np.sin(697 * turns) + np.sin(1209 * turns), signal.square(50 * turns))
        yield from (signal.chirp(times, 100, seconds, 4000), np.sin(700 * turns + 200 * np.sin(turns)))
        yield from (signal.sawtooth(notes[0] * turns) * plucked, (np.sin(notes * turns) * plucked).sum(0))


def share_unknown(name: str, answers: list[api.Answer | str]) -> float:
    unknown = [one for one in answers if not isinstance(one, str) and one.reason]
    print(f"{name}: {len(unknown)} of {len(answers)} are unknown")
    return len(unknown) / len(answers)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path, help="after stage 2; a model is trained without its data/test")
    parser.add_argument("other_language", type=Path, help="a folder of audio")
    parser.add_argument("same_language", type=Path, nargs="*", help="more folders, of other texts and recorders")
    options = parser.parse_args()
    everyone, test = DataDir.read(options.workdir / "data/all"), options.workdir / "data/test"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        everyone.subset(everyone["utt2spk"].keys() - DataDir.read(test)["utt2spk"].keys()).write(folder / "data")
        paths = folder / "data", options.workdir / "dump/embed", folder / "out"
        commands.run(["landscape", *map(str, paths), "--set", "landscape.paper.enabled=false"])
        for number, sound in enumerate(non_speech()):
            soundfile.write(folder / f"{number}.wav", 0.5 * sound / max(np.abs(sound).max(), 1e-9), RATE)

        def of_folder(audio: Path) -> float:
            files = files_in(audio, AUDIO_SUFFIXES)
            some = files[:: -(-len(files) // MOST_OF_A_FOLDER)]
            return share_unknown("no speech" if audio == folder else audio.name, list(api.identify_each(model, some)))

        model = folder / "out/model"
        known = share_unknown("unheard speakers", [answer for _, answer in api.identify_data(model, test)])
        silent, foreign, *_ = map(of_folder, [folder, options.other_language, *options.same_language])
    shares = {
        "unheard speakers answered": (1 - known, 0.95),
        "no speech": (silent, 1),
        "another language": (foreign, 0.9),
    }
    met = [verdict(label, *figures) for label, figures in shares.items()]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
