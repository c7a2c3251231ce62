import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from helpers import RATE, command, noise, write_audio, write_files
from isogloss.audio.recording import Recording
from isogloss.data.arks import Matrices, ark_writer, read_ark
from isogloss.data.sharded_arks import ShardedArks
from isogloss.did.features.channel import through_channel
from isogloss.did.features.spectra import Features, sliding_cmvn
from isogloss.did.frames import Frames
from isogloss.errors import AudioError, IsoglossError
from isogloss.pipeline.settings import all_settings
from isogloss.runtime.jobs import Job
from isogloss.settings.conf import Conf

SETTINGS = all_settings(Conf(["features.dither=0"]))


def test_features_equal_kaldis_on_real_speech(real_data, kaldi, tmp_path):
    with Recording(real_data / "speech_accent_archive" / "recordings" / "dutch1.mp3") as recording:
        samples = np.round(recording.read(0, 12) * 30_000) / 32768
    write_files(tmp_path, {"wav.scp": f"u {write_audio(tmp_path / 'u.wav', (samples * 32768).astype(np.int16))}\n"})
    ours = Features(SETTINGS.features, ["mfcc", "fbank", "fhvae_fbank"])(samples)

    def by_kaldi(name, program, *words):
        command(kaldi / program, *words, f"ark:{name}", cwd=tmp_path)
        return dict(read_ark(tmp_path / name))["u"]

    for kind in ("mfcc", "fbank", "fhvae_fbank"):
        bands = getattr(SETTINGS.features, kind)
        options = [f"--num-mel-bins={bands.bins}", f"--low-freq={bands.low_hz}", f"--high-freq={bands.high_hz}"]
        program = ["compute-mfcc-feats", "--num-ceps=40"] if kind == "mfcc" else ["compute-fbank-feats"]
        theirs = by_kaldi(kind, *program, *options, "--dither=0", "--window-type=hamming", "scp:wav.scp")
        np.testing.assert_allclose(ours[kind], theirs, atol=0.01 if kind == "mfcc" else 0.002)
    vad = by_kaldi("vad", "compute-vad", "--vad-energy-threshold=5.5", "ark:mfcc")
    assert 0.3 < vad.mean() < 0.98 and np.array_equal(ours["vad"], vad)
    for kind in ("mfcc", "fbank"):
        by_kaldi("speech", "select-voiced-frames", f"ark:{kind}", "ark:vad")
        theirs = by_kaldi("cmvn", "apply-cmvn-sliding", "--center", "--norm-vars", "--cmn-window=300", "ark:speech")
        np.testing.assert_allclose(ours[f"{kind}_cmvn"], theirs, atol=0.002)


@given(st.integers(2, 40), st.integers(2, 30))
def test_each_frame_is_normalised_by_its_own_window(length, window):
    frames = np.random.default_rng(length).normal(50, 3, (length, 2)).astype(np.float32)
    starts = np.clip(np.arange(length) - window // 2, 0, max(length - window, 0))
    windows = np.array([frames[start : start + window] for start in starts], float)
    np.testing.assert_allclose(sliding_cmvn(frames, window), (frames - windows.mean(1)) / windows.std(1), atol=1e-3)


@pytest.mark.parametrize(("samples", "reason"), [(noise(0.2), "too short"), (np.zeros(RATE, np.float32), "no speech")])
def test_what_has_no_usable_frames_gets_a_reason(samples, reason):
    with pytest.raises(AudioError, match=reason):
        Features(all_settings(Conf()).features, ["fbank"])(samples)


def test_the_channel_passes_the_telephone_band_alone():
    frequencies, power = signal.welch(through_channel(noise(5), SETTINGS.channel, 0), RATE)
    low, middle, high = 10 * np.log10(np.interp([70, 1500, 7000], frequencies, power))
    assert middle == pytest.approx(10 * np.log10(0.1**2 / 8000), abs=1.5)
    assert max(low, high) < middle - 20


def test_pieces_of_speech_come_from_the_right_rows_and_a_cut_ark_is_named(tmp_path):
    matrix, speech = np.arange(30.0).reshape(10, 3), np.arange(10) % 3 > 0
    for name, array in {"feats": matrix, "vad": speech}.items():
        with ark_writer(tmp_path, name, tmp_path) as add:
            add("a", array[:2])
            add("b", array)
    frames = Frames(Matrices(tmp_path / "feats.scp"), Matrices(tmp_path / "vad.scp"))
    assert frames.length("b") == 6 and np.array_equal(frames.read("b", 1, 5), matrix[speech][1:5])
    (tmp_path / "feats.ark").write_bytes((tmp_path / "feats.ark").read_bytes()[:-30])
    with pytest.raises(IsoglossError, match="damaged at b"):
        frames.read("b")


def test_a_rerun_redoes_only_the_shard_that_failed(tmp_path):
    seconds, asked = {f"u{n}": 200 for n in range(4)}, []

    def work(keys):
        asked.extend(keys)
        if asked == ["u0", "u1", "u2"]:
            raise KeyboardInterrupt
        return [(key, "silent" if key == "u1" else {"x": np.full((2, 2), int(key[1]))}) for key in keys]

    with pytest.raises(KeyboardInterrupt):
        ShardedArks(seconds, tmp_path / "scratch", tmp_path).compute(work, map, "", Job())
    (shards := ShardedArks(seconds, tmp_path / "scratch", tmp_path)).compute(work, map, "", Job())
    assert (asked, shards.gather(tmp_path)) == (["u0", "u1", "u2", "u2", "u3"], {"u1": "silent"})
    assert [Matrices(tmp_path / "x.scp").rows(key)[1, 1] for key in ("u0", "u2", "u3")] == [0, 2, 3]
