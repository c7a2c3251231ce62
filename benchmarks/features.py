"""Stage 10 through `isogloss run`, with its VAD and CMVN, against Kaldi's compute-fbank-feats on as many cores."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from isogloss.phones.mfa import programs
from isogloss.runtime.machine import core_count
from timing import machine, race, time_command, verdict

SPEAKERS, SECONDS = 60, 30
KALDI_OPTIONS = "--dither=0", "--window-type=hamming", "--num-mel-bins=40", "--low-freq=133", "--high-freq=6955"


def compare(folder: Path, hours: int) -> float:
    for speaker in range(SPEAKERS):
        (own := folder / "corpus" / f"v{speaker % 2}" / f"s{speaker}").mkdir(parents=True)
        soundfile.write(own / "0.wav", np.random.default_rng(speaker).normal(0, 0.1, SECONDS * 16_000), 16_000)
        for number in range(1, hours * 3600 // SECONDS // SPEAKERS):
            (own / f"{number}.wav").hardlink_to(own / "0.wav")
    run = "run", "--recipe", "TEMPLATE", "--corpus", folder / "corpus", "--workdir", folder / "work"
    run += "--analyses", "did", "--set", "did.systems=fbank"
    time_command(*run, "--stop-stage", "1")
    lines = (folder / "work/data/all/wav.scp").read_text().splitlines(keepends=True)
    shards = [folder / f"wav{job}.scp" for job in range(core_count())]
    for job, shard in enumerate(shards):
        shard.write_text("".join(lines[job :: len(shards)]))
    peaks = []

    def ours() -> None:
        shutil.rmtree(folder / "work/dump", ignore_errors=True)
        peaks.append(time_command(*run, "--stage", "10", "--stop-stage", "10")[1])

    def kaldi() -> None:
        words = [[programs() / "compute-fbank-feats", *KALDI_OPTIONS, f"scp:{one}", f"ark:{one}.ark"] for one in shards]
        if any(job.wait() for job in [subprocess.Popen(own, stderr=subprocess.DEVNULL) for own in words]):
            sys.exit("compute-fbank-feats failed")

    seconds = race({"isogloss": ours, "kaldi": kaldi}, rounds=3)
    print(f"{hours} h: isogloss {seconds['isogloss']:.1f} s and {max(peaks):.2f} GB, Kaldi {seconds['kaldi']:.1f} s")
    return seconds["kaldi"] / seconds["isogloss"]


def main() -> bool:
    print(machine())
    ratios = []
    for hours in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            ratios.append(compare(Path(folder), hours))
    return verdict("features of 10 h, times Kaldi", ratios[-1], 1)


if __name__ == "__main__":
    sys.exit(not main())
