"""`isogloss embed` beside a transformers script, each as a whole process, on a small and a large data dir."""

import argparse
import sys
import tempfile
from pathlib import Path

import soundfile
import torch

from encoder_inputs import save_random, speech_clips
from isogloss.audio.recording import SAMPLE_RATE
from isogloss.data.datadir import DataDir
from isogloss.neural.devices import has_native_bf16, pick_device
from timing import machine, time_command, time_script, verdict

CLIP_SECONDS, DISTINCT = 5, 40


def write_data_dir(folder: Path, minutes: int) -> Path:
    """Links to a few files, so that the disk is not what is timed."""
    folder.mkdir()
    files = [folder / f"{number:06d}.wav" for number in range(minutes * 60 // CLIP_SECONDS)]
    for file, clip in zip(files, speech_clips("5 s", CLIP_SECONDS * DISTINCT), strict=False):
        soundfile.write(file, clip, SAMPLE_RATE)
    for number, file in enumerate(files[DISTINCT:]):
        file.hardlink_to(files[number % DISTINCT])
    tables = {"wav.scp": {file.stem: str(file) for file in files}}
    DataDir(tables | {"utt2dur": dict.fromkeys(tables["wav.scp"], str(CLIP_SECONDS))}).write(folder / "data")
    return folder / "data"


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ngpu", type=int, choices=(0, 1), default=0, help="1 takes XLS-R, and far more audio")
    device = pick_device(gpus := parser.parse_args().ngpu)
    print(torch.cuda.get_device_name(device) if gpus else "", machine())
    with tempfile.TemporaryDirectory() as name:
        encoder = save_random("XLS-R-300M", Path(name)) if gpus else "openai/whisper-small"
        for minutes in (240, 2400) if gpus else (1, 10):
            data = write_data_dir(folder := Path(name, str(minutes)), minutes)
            options = "--encoder", encoder, "--layers", "last", "--pooling", "mean", "--ngpu", str(gpus)
            ours = time_command("embed", data, folder / "ours", *options)
            dtype = "bfloat16" if has_native_bf16(device) else "float32"
            theirs = time_script("embed", data, folder / "theirs", encoder, device.type, dtype)
            print(f"{minutes} minutes: isogloss {ours}, the script {theirs}")
    return verdict("times the script", theirs.seconds / ours.seconds, 2)


if __name__ == "__main__":
    sys.exit(not main())
