from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
import soxr

from helpers import RATE, isogloss, noise, write_audio, write_files
from isogloss.audio.copies import Source, forget_all_but
from isogloss.audio.recording import Recording
from isogloss.audio.segments import AudioSegment, SegmentReader


@pytest.fixture
def copies(tmp_path):
    return lambda: list(tmp_path.glob("copies/*/*.wav"))


def read(path, *times):
    with SegmentReader() as reader:
        return reader.read_all([AudioSegment(path, *times, copies=path.with_name("copies"))])[0]


@pytest.mark.parametrize(("suffix", "rate"), [("wav", 8000), ("flac", 44100), ("mp3", 48000), ("ogg", RATE)])
def test_a_copy_is_the_whole_file_resampled(copies, tmp_path, monkeypatch, suffix, rate):
    monkeypatch.setattr("isogloss.audio.recording._BLOCK_SECONDS", 1)
    path = write_audio(
        tmp_path / f"a.{suffix}", np.stack([first := noise(3.3, 0, rate), first + noise(3.3, 1, rate) / 5], 1), rate
    )
    whole = soxr.resample(soundfile.read(path, dtype="float32")[0], rate, RATE)
    for channel, expected in {None: whole.mean(1), 1: whole[:, 1]}.items():
        np.testing.assert_allclose(read(path, 0.5, 3.3, channel), expected[RATE // 2 : round(3.3 * RATE)], atol=1e-5)
    assert len(copies()) == 2
    assert read(path, 0, 1, 2) == "it has no channel 2, counting from 0"


def test_what_is_cheap_to_read_is_not_copied(copies, tmp_path):
    for suffix in ("wav", "flac"):
        assert len(read(write_audio(tmp_path / f"a.{suffix}", noise(1)), 0, 1)) == RATE
    assert not copies()


def test_readers_at_once_decode_once_and_a_changed_file_is_decoded_anew(copies, tmp_path, monkeypatch):
    path, blocks, calls = write_audio(tmp_path / "a.wav", noise(20, 0, 48000), 48000), Recording.blocks, []
    monkeypatch.setattr(Recording, "blocks", lambda *arguments: calls.append(1) or blocks(*arguments))
    with ThreadPoolExecutor(4) as pool:
        assert np.ptp(list(pool.map(lambda _: read(path, 19, 20), range(4))), axis=0).max() == 0
    assert len(calls) == 1
    assert not read(write_audio(path, np.zeros(48000), 48000), 0, 1).any()
    forget_all_but([Source(path, None, tmp_path / "copies")], tmp_path / "copies")
    assert [soundfile.info(copy).duration for copy in copies()] == [1]


def test_damage_costs_only_the_segments_that_it_touches(copies, tmp_path):
    samples = noise(3, 0, 8000)
    samples[12_000] = np.nan
    path = write_audio(tmp_path / "a.wav", samples, 8000, subtype="FLOAT")
    assert [len(read(path, 0, 1)), len(read(path, 2, 3))] == [RATE, RATE]
    assert "not numbers" in read(path, 1, 2)


def test_a_run_calls_each_command_once(tiny_encoder, tmp_path):
    tables = dict.fromkeys(("wav.scp", "utt2spk", "utt2lang"), "")
    for n in range(10):
        path = write_audio(tmp_path / f"{n}.flac", noise(2, n, 22050), 22050)
        tables["wav.scp"] += f"s{n} echo {n} >>{tmp_path}/calls; cat {path} |\n"
        tables["utt2spk"] += f"s{n} s{n}\n"
        tables["utt2lang"] += f"s{n} v{n % 2}\n"
    words = ["run", "--recipe", "custom", "--corpus", write_files(tmp_path / "corpus", tables), "--stop-stage", 10]
    words += ["--workdir", tmp_path / "work", "--encoder", tiny_encoder, "--analyses", "did"]
    isogloss(*words, "--set", "did.systems=mfcc,encoder")
    assert len((tmp_path / "work/dump/features/mfcc.scp").read_text().splitlines()) >= 10
    assert sorted((tmp_path / "calls").read_text().split()) == list("0123456789")
