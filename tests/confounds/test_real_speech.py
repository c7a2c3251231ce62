"""Copies, voices and channels, planted among speakers of the Speech Accent Archive."""

import json

import numpy as np
import pytest
from scipy import signal

from helpers import RATE, isogloss, run_here, table, write_audio, write_files
from isogloss.audio.recording import Recording
from isogloss.data.datadir import DataDir
from isogloss.data.splits import independent_units


@pytest.fixture(scope="module")
def voices(real_data):
    clips = []
    for path in sorted(real_data.glob("speech_accent_archive/recordings/english*"))[:16]:
        with Recording(path) as recording:
            clips.append(recording.read(0.5, 16.5))
    return clips


def muffled(samples):
    return signal.sosfilt(signal.butter(8, 3400, fs=RATE, output="sos"), samples)


def kaldi_dir(folder, clips, **more):
    """Even speakers are north."""
    tables = {
        "wav.scp": [write_audio(folder / f"{n}.wav", clip) for n, clip in enumerate(clips)],
        "utt2spk": [f"s{n:02d}" for n in range(len(clips))],
        "utt2lang": [["north", "south"][n % 2] for n in range(len(clips))],
    }
    lines = {
        name: "".join(f"s{n:02d}-1 {v}\n" for n, v in enumerate(column)) for name, column in (tables | more).items()
    }
    return write_files(folder / "corpus", lines)


def test_copies_and_one_voice_under_two_names_are_one_unit_and_leave_a_given_training_set(voices, tmp_path):
    clips = [clip[: 8 * RATE] for clip in voices]
    clips += [clips[0], 0.1 * muffled(clips[1]), voices[2][8 * RATE :]]
    corpus = kaldi_dir(tmp_path, clips, utt2split=["train"] * 16 + ["test"] * 3)
    run_here("prepare", "custom", corpus, data := tmp_path / "data")
    unit = list(independent_units(DataDir.read(data / "all")).values())
    assert unit[16:] == unit[:3] and len(set(unit)) >= 15
    assert {"s00-1", "s01-1", "s02-1"} <= table(data / "excluded").keys() - table(data / "train/utt2spk").keys()
    assert len(table(data / "all/utt2spk")) == 19


@pytest.mark.slow
def test_a_channel_is_no_finding_of_the_landscape_the_probe_or_the_mismatch(voices, tiny_encoder, tmp_path):
    clips = [(muffled if n % 2 else np.array)(clip[: 5 * RATE]) for n, clip in enumerate(voices)]
    corpus = kaldi_dir(tmp_path, clips)
    options = ["--recipe", "custom", "--corpus", corpus, "--encoder", tiny_encoder, "--analyses", "landscape"]
    assert "supports landscape? yes" in isogloss("run", *options, "--workdir", tmp_path / "work").stderr
    opening = (tmp_path / "work/exp/RESULTS.md").read_text().split("## ")[0]
    assert "No finding: the varieties differ in the recording channel" in opening and "right one" not in opening

    run_here("embed", corpus, tmp_path / "plain", "--encoder", tiny_encoder, "--layers", "1", "--pooling", "mean")
    small = ["--set", "probe.k=3", "--set", "probe.min_instances=10"]
    run_here("probe", corpus, tmp_path / "plain/layer1_mean.scp", tmp_path / "probe", *small)
    probe = json.loads((tmp_path / "probe/results.json").read_text())["default"]
    assert probe["claim"]["verdict"] == "confounded" and "variety" not in probe["groups"]

    heard = {"canonical": ["s a " * 20] * 16, "heard": ["s a " * 20, "f a " * 20] * 8}
    for name, audio in {"tracking": clips, "crossed": [clips[n // 2 + n % 2 * 8] for n in range(16)]}.items():
        data = kaldi_dir(tmp_path / name, audio, **heard)
        run_here(
            "mismatch", data, data / "canonical", data / "heard", out := tmp_path / name / "out", "--reference=north"
        )
        found = json.loads((out / "results.json").read_text())["default"]
        assert [len(found["findings"]), len(found["withheld"])] == ([0, 1] if name == "tracking" else [1, 0])


@pytest.mark.slow
def test_one_speaker_a_site_supports_no_landscape(voices, tmp_path):
    for site, clip in enumerate(voices[:4]):
        for word, part in enumerate(np.array_split(clip, 10)):
            write_audio(tmp_path / "corpus" / f"site{site}" / f"word{word}.wav", part)
    done = isogloss("run", "--recipe", "custom", "--corpus", tmp_path / "corpus", "--workdir", tmp_path / "work")
    assert "supports landscape? no: 0 of 4 varieties" in done.stderr
    assert not (tmp_path / "work/dump/embed").exists()
    assert "%" not in (tmp_path / "work/exp/RESULTS.md").read_text().split("## ")[0]
