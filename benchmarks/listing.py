"""Listing and checking a user's corpus of many short recordings, with a table and a TextGrid each.

A dry run does that alone. Stage 1 also listens to all the audio, for the controls.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from isogloss.audio.espeak import Voice, speak
from isogloss.audio.recording import SAMPLE_RATE
from isogloss.data.ctm import Mark
from isogloss.data.tiers import write_textgrid
from timing import Cost, machine, time_command, verdict

FILES_A_SPEAKER, SECONDS = 50, 1


def write_corpus(folder: Path, files: int) -> None:
    rng, rows = np.random.default_rng(0), ["file,speaker,variety,site"]
    speech = speak(" ".join(map(str, rng.integers(100, 1000, 300))), Voice("en-us"))[0]
    write_textgrid(folder, "first", {"words": [Mark("we", 0, 0.4), Mark("rowed", 0.4, 1)]}, SECONDS)
    grid = (first := folder / "first.TextGrid").read_bytes()
    first.unlink()
    for number in range(files):
        speaker, start = number // FILES_A_SPEAKER, rng.integers(len(speech) - SECONDS * SAMPLE_RATE)
        (path := folder / f"s{speaker}" / f"take{number}.wav").parent.mkdir(exist_ok=True)
        soundfile.write(path, speech[start : start + SECONDS * SAMPLE_RATE], SAMPLE_RATE)
        path.with_suffix(".TextGrid").write_bytes(grid)
        rows.append(f"{path.name},s{speaker},v{speaker % 5},site{speaker % 10}")
    (folder / "metadata.csv").write_text("\n".join(rows))


def measure(files: int, *options: str) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        write_corpus(corpus := Path(name, "corpus"), files)
        run = "run", "--recipe", "custom", "--corpus", corpus, "--workdir", Path(name, "work"), "--stop-stage", "1"
        cost = time_command(*run, *options)
    print(f"{files:,} recordings, {'dry run' if options else 'stage 1'}: {cost}")
    return cost


def main() -> bool:
    print(machine())
    usual, large = (measure(files, "--dry-run", "true") for files in (10_000, 100_000))
    whole = [measure(files) for files in (1000, 10_000)]
    targets = [("seconds to list and check 10,000", usual.seconds, 20)]
    for what, (small, tenfold) in {"dry run": (usual, large), "stage 1": whole}.items():
        targets += [
            (f"{what}, {name} at ten times the size", b / a, 11)
            for name, a, b in zip(Cost._fields, small, tenfold, strict=True)
        ]
    met = [verdict(*target, at_most=True) for target in targets]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
