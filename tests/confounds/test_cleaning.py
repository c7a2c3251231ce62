"""Cleaning, on synthetic speech through known channels."""

import numpy as np
import pytest
from scipy import signal

from helpers import RATE, noise, run_here, table, write_audio, write_files
from isogloss.audio.cleaning import Band
from isogloss.audio.espeak import Voice, speak
from isogloss.audio.segments import SegmentReader, whole_file
from isogloss.audio.snippets import cleaned_snippets
from isogloss.audio.sounds import common_band, sounds_of, write_sounds

TEXT = "She sells seven fresh fish by the shore, and then the old boats drift home across the grey water."


@pytest.fixture(scope="module")
def speech():
    return speak(TEXT, Voice("en-us"))[0].astype(float)


def sounds(folder, **clips):
    files = {name: write_audio(folder / f"{name}.wav", clip, subtype="FLOAT") for name, clip in clips.items()}
    return sounds_of({name: whole_file(path) for name, path in files.items()}, None)


def cleaned(passages, seconds=30, band=Band()):  # noqa: B008
    with SegmentReader() as reader:
        return [reader.read(snippet) for snippet in cleaned_snippets(passages[0], seconds, band)]


def octaves(samples):
    hertz, power = signal.welch(samples, RATE, nperseg=512)
    return np.array(
        [10 * np.log10(power[(hertz >= low) & (hertz < 2 * low)].mean()) for low in 125 * 2 ** np.arange(6)]
    )


def test_level_pauses_and_colour_are_taken_out(speech, tmp_path):
    hush = noise(3) * 1e-3
    other = np.concatenate([hush, 0.05 * signal.lfilter([1, -0.8], [1], speech), hush])
    [first], [second] = map(cleaned, sounds(tmp_path, plain=speech, other=other).values())
    assert np.ptp(octaves(speech) - octaves(other)) > 12
    assert np.abs(octaves(first) - octaves(second)).max() < 5
    assert len(second) == pytest.approx(len(first), rel=0.05)
    assert second.std() == pytest.approx(first.std())


def test_snippets_hold_as_much_speech_as_asked_for(speech, tmp_path):
    [passages] = sounds(tmp_path, halting=np.concatenate([speech, np.zeros(5 * RATE), speech])).values()
    snippets = cleaned(passages, seconds=2)
    assert {len(snippet) for snippet in snippets} == {2 * RATE}
    assert len(snippets) == pytest.approx(len(speech) / RATE, abs=1)


def test_all_varieties_are_cut_to_the_band_of_the_narrowest(speech, tmp_path):
    narrow = signal.sosfilt(signal.butter(16, 3400, fs=RATE, output="sos"), speech)
    found = sounds(tmp_path, a=speech, b=speech, c=speech, d=speech, narrow=narrow)
    assert common_band(found, dict.fromkeys(found, "north")).high > 6000
    band = common_band(found, dict.fromkeys(found, "north") | {"narrow": "south"})
    assert 3000 <= band.high <= 4000
    assert octaves(cleaned(found["a"], band=band)[0])[-1] < octaves(cleaned(found["a"])[0])[-1] - 30


def test_kept_sounds_equal_measured_ones_until_the_audio_changes(speech, tmp_path):
    found = sounds(tmp_path, a=speech, b=noise(1))
    write_sounds(found, Band(), tmp_path)
    segments = {name: passages[0].segment for name, passages in found.items()}
    np.testing.assert_equal(*([one[name][0].sound for name in found] for one in (sounds_of(segments, tmp_path), found)))
    write_audio(tmp_path / "a.wav", np.zeros(len(speech)))
    assert sounds_of(segments, tmp_path)["a"][0].sound.speech_samples == 0
    (tmp_path / "sounds.safetensors").write_bytes(b"half")
    assert sounds_of(segments, tmp_path).keys() == found.keys()


def test_an_utterance_without_speech_is_listed_and_keeps_its_plain_vector(speech, tiny_encoder, tmp_path):
    sounds(tmp_path, a=speech, b=noise(2))
    data = write_files(tmp_path / "data", {"wav.scp": f"a {tmp_path}/a.wav\nb {tmp_path}/b.wav\n"})
    run_here("embed", data, out := tmp_path / "out", "--snippets", "--encoder", tiny_encoder)
    assert table(out / "cleaned/dropped") == {"b": "no speech was found in it"}
    assert set(table(out / "utt2uniq").values()) == {"a", "b"}
