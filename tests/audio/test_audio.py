import numpy as np
import pytest

from helpers import RATE, noise, write_audio
from isogloss.audio.recording import Recording
from isogloss.audio.speech import frame_levels, speech_fractions
from isogloss.audio.survey import survey
from isogloss.data.datadir import DataDir
from isogloss.errors import AudioError


def tone(hertz, seconds, rate):
    return 0.4 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


@pytest.mark.parametrize(
    ("form", "rate", "channels"),
    [("WAV", 8000, 1), ("WAV", 96000, 6), ("FLAC", 44100, 2), ("MP3", 44100, 2), ("OGG", 48000, 1), ("NIST", RATE, 2)],
)
def test_each_format_gives_the_same_stretch_at_16_khz(tmp_path, form, rate, channels):
    path = write_audio(tmp_path / "a", np.tile(tone(441.3, 4, rate)[:, None], channels), rate, format=form)
    with Recording(path) as recording:
        assert recording.duration == pytest.approx(4, abs=0.06)
        np.testing.assert_allclose(
            recording.read(2, 3)[200:-200], tone(441.3, 3, RATE)[2 * RATE + 200 : -200], atol=0.04
        )


def test_a_segment_may_name_its_channel(tmp_path):
    with Recording(write_audio(tmp_path / "a.wav", np.stack([np.zeros(RATE), tone(300, 1, RATE)], 1))) as recording:
        assert not recording.read(0, 1, 0).any()
        assert recording.read(0, 1, 1).max() == pytest.approx(2 * recording.read(0, 1).max(), rel=1e-3)


def test_real_sphere_equals_its_wav(real_data):
    sphere = next((real_data / "timit_nltk_sample").rglob("sa1.sph"))
    with Recording(sphere) as first, Recording(sphere.with_suffix(".wav")) as second:
        np.testing.assert_array_equal(first.read(0, first.duration), second.read(0, second.duration))


def test_segments_are_checked_against_the_audio(tmp_path):
    segments = {"open": "r 1 -1", "overrun": "r 1 2.2", "past": "r 1 9", "tiny": "r 1 1.01"}
    found = survey(DataDir({"wav.scp": {"r": str(write_audio(tmp_path / "r.wav", noise(2)))}, "segments": segments}))
    assert {name: segment.end for name, segment in found.segments.items()} == {"open": 2, "overrun": 2}
    assert "past the end" in found.dropped["past"]
    assert "too short" in found.dropped["tiny"]


def test_a_failing_command_gives_its_last_words():
    with pytest.raises(AudioError, match="status 3: no such tape"):
        Recording("echo no such tape >&2; exit 3 |")


def test_a_file_name_is_never_a_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AudioError, match="cannot open"):
        Recording(tmp_path / "; touch ran |")
    assert not (tmp_path / "ran").exists()


def test_speech_is_told_from_room_noise():
    clips = [noise(1), 0.01 * noise(1), np.concatenate([noise(0.5), 0.01 * noise(0.5)])]
    assert speech_fractions([frame_levels(clip) for clip in clips]) == [1, 0, 0.5]
    assert speech_fractions([frame_levels(np.zeros(RATE))]) == [0]
