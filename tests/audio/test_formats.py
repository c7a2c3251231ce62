import kaldiio
import numpy as np
import pytest
import soundfile

from fieldwork import encode
from helpers import RATE, command, noise, talk, write_audio
from isogloss.audio.recording import Recording
from isogloss.corpora.files import anchor_paths
from isogloss.errors import AudioError


def heard(location):
    with Recording(location) as recording:
        return recording.read(0, recording.duration), recording.promised


def lag(samples, original):
    return np.correlate(samples[: 2 * RATE], original[RATE // 4 : RATE // 2]).argmax() / RATE - 0.25


@pytest.mark.parametrize(
    ("name", "codec", "picture"),
    [
        ("a.m4a", "aac", False),
        ("a.m4a", "alac", False),
        ("a.aac", "aac", False),
        ("a.aiff", "pcm_s16be", False),
        ("a.wma", "wmav2", False),
        ("a.mp4", "aac", True),
        ("a.mov", "pcm_s16le", True),
        ("a.mkv", "libopus", True),
    ],
)
def test_phones_and_cameras_files_are_read(tmp_path, name, codec, picture):
    samples, promised = heard(encode(tmp_path / name, speech := talk(3), codec, picture=picture))
    # Raw AAC and WMA do not store their encoder's delay.
    assert abs(lag(samples, speech)) <= (0.07 if name in ("a.aac", "a.wma") else 0.001)
    assert len(samples) / RATE == pytest.approx(3, abs=0.15) and not promised


def test_times_count_from_the_picture_and_a_silent_film_says_so(tmp_path):
    samples, _ = heard(encode(tmp_path / "a.mkv", speech := talk(2), "flac", picture=True, late=0.5))
    assert lag(samples, speech) == pytest.approx(0.5, abs=0.01)
    with pytest.raises(AudioError, match="no sound track"):
        Recording(encode(tmp_path / "b.mp4", None, None, picture=True))


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(write_audio(tmp_path / "other.wav", noise(1)).parent)
    (tmp_path / "a.m4a").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(AudioError, match="not audio"):
        Recording(tmp_path / "a.m4a")


@pytest.mark.parametrize(("riff", "data"), [(0, 0), (36, 0), (2**32 - 1, 2**32 - 1), (8036, 8000), (64036, 0)])
def test_a_wav_is_read_to_its_end_whatever_size_it_gives(tmp_path, riff, data):
    soundfile.write(path := tmp_path / "a.wav", noise(2), RATE, "PCM_16")
    whole, raw = heard(path)[0], bytearray(path.read_bytes())
    raw[4:8], raw[40:44] = riff.to_bytes(4, "little"), data.to_bytes(4, "little")
    path.write_bytes(raw)
    for samples, promised in map(heard, (path, f"cat {path} |")):
        assert np.array_equal(samples, whole) and not promised


def test_a_tag_after_a_wav_is_no_sound(tmp_path):
    path = write_audio(tmp_path / "a.wav", noise(1))
    path.write_bytes(path.read_bytes() + b"ID3\4" + bytes(20_000))
    assert len(heard(path)[0]) == RATE


@pytest.mark.parametrize("suffix", ["wav", "aiff", "flac", "mp3"])
def test_a_cut_off_file_gives_what_it_holds(tmp_path, suffix):
    whole = heard(path := write_audio(tmp_path / f"a.{suffix}", noise(6)))[0]
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    samples, promised = heard(path)
    assert len(samples) / RATE == pytest.approx(3, abs=0.3) and promised == pytest.approx(6, abs=0.15)
    np.testing.assert_allclose(samples[: 2 * RATE], whole[: 2 * RATE], atol=1e-3)


def test_joined_mp3s_are_read_past_the_first_ones_header(tmp_path):
    path = write_audio(tmp_path / "a.mp3", noise(2))
    path.write_bytes(path.read_bytes() * 3)
    assert len(heard(path)[0]) / RATE == pytest.approx(6, abs=0.4)


def test_entries_of_kaldis_archive_are_read(kaldi, tmp_path):
    paths = [tmp_path / f"{n}.wav" for n in range(3)]
    for number, path in enumerate(paths):
        soundfile.write(path, noise(1 + number, number), RATE, "PCM_16")
    (tmp_path / "in.scp").write_text("".join(f"{path.stem} {path}\n" for path in paths))
    command(kaldi / "wav-copy", "scp:in.scp", "ark,scp:all.ark,all.scp", cwd=tmp_path)
    tables = {"wav.scp": dict(line.split() for line in (tmp_path / "all.scp").read_text().splitlines())}
    anchor_paths(tables, tmp_path)
    assert all(np.array_equal(heard(tables["wav.scp"][path.stem])[0], heard(path)[0]) for path in paths)


def test_espnets_archive_is_read_and_a_pickle_is_not(tmp_path):
    for function in ("soundfile", "pickle"):
        entries = {"a": (RATE, noise(1)), "b": (RATE, noise(2))}
        kaldiio.save_ark(str(tmp_path / function), entries, write_function=function)
    np.testing.assert_allclose(heard(f"{tmp_path}/soundfile:2")[0], noise(1), atol=1e-4)
    with pytest.raises(AudioError, match="no audio starts at byte 2"):
        Recording(f"{tmp_path}/pickle:2")
