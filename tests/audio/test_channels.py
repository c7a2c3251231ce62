import numpy as np
import pytest

from helpers import RATE, noise, talk, write_audio
from isogloss.audio.recording import Recording
from isogloss.audio.survey import survey
from isogloss.data.datadir import DataDir
from isogloss.errors import AudioError


def dialogue(path, bleed=0.1, gain=1.0):
    """Ann, on the right, talks from 0 to 4 s, and Bo from 3 to 7 s."""
    ann, bo = np.pad(talk(4, 1), (0, 3 * RATE)), np.pad(talk(4, 2), (3 * RATE, 0))
    return write_audio(path, np.stack([gain * (bo + bleed * ann), ann + bleed * bo], 1) / 2)


@pytest.mark.parametrize(
    ("other", "channel"),
    [
        (lambda speech: speech / 2, None),
        (lambda speech: 0 * speech, None),
        (lambda speech: -0.99 * speech, 1),
        (lambda speech: 0.99 * np.roll(speech, 40), 1),
        (lambda speech: 3 * noise(3), 1),
    ],
    ids=["softer", "dead", "inverted", "delayed", "hiss"],
)
def test_channels_are_mixed_only_where_that_keeps_the_speech(tmp_path, other, channel):
    with Recording(write_audio(tmp_path / "a.wav", np.stack([other(speech := talk(3)), speech], 1))) as recording:
        assert recording.mixing.channel == channel and np.corrcoef(recording.read(0, 3), speech)[0, 1] > 0.999


@pytest.mark.parametrize(("bleed", "gain"), [(0, 1), (0.3, 1), (0.1, 0.1)])
def test_each_speaker_gets_the_channel_that_carries_their_turns(tmp_path, bleed, gain):
    tables = {
        "segments": {"a": "r 0 4", "b": "r 3 7", "given": "r 0 1 0"},
        "utt2spk": {"a": "ann", "b": "bo", "given": "ann"},
    }
    found = survey(DataDir({"wav.scp": {"r": str(dialogue(tmp_path / "r.wav", bleed, gain))}, **tables}))
    assert {name: segment.channel for name, segment in found.segments.items()} == {"a": 1, "b": 0, "given": 0}


def test_two_voices_are_never_blended(tmp_path):
    data = DataDir({"wav.scp": {"r": str(path := dialogue(tmp_path / "r.wav"))}})
    assert "set data.channel" in survey(data).dropped["r"] and survey(data, channel=1).segments["r"].channel == 1
    with Recording(path) as recording, pytest.raises(AudioError, match="different speech"):
        recording.read(0, 1)


def test_different_sounds_that_rise_and_fall_together_are_not_one(tmp_path):
    times = np.arange(3 * RATE)[:, None] / RATE
    with Recording(write_audio(tmp_path / "a.wav", np.sin(2 * np.pi * times * [200, 900]) * times / 4)) as recording:
        assert recording.mixing.is_apart
