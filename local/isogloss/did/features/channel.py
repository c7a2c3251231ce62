"""A simulated telephone line, which makes a target domain of data/dev and data/test."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.audio.segments import SegmentReader
from isogloss.audio.utterances import Utterances
from isogloss.data.datadir import DataDir, format_seconds
from isogloss.data.dropped import record_dropped, separate_failures
from isogloss.did.features.settings import ChannelSettings
from isogloss.errors import AudioError
from isogloss.runtime.parallel import parallel_map

_MU, _LEVELS = 255, 127
_FILTER_ORDER = 4


def through_channel(samples: np.ndarray, settings: ChannelSettings, seed: int) -> np.ndarray:
    """White noise, then a band-pass filter, then 8-bit mu-law coding."""
    noise = np.random.default_rng(seed).normal(0, samples.std() * 10 ** (-settings.snr_db / 20), len(samples))
    band = settings.low_hz, min(settings.high_hz, SAMPLE_RATE / 2 - 1)
    sections = signal.butter(_FILTER_ORDER, band, "bandpass", fs=SAMPLE_RATE, output="sos")
    passed = signal.sosfilt(sections, samples + noise).clip(-1, 1)
    code = np.round(np.log1p(_MU * np.abs(passed)) / np.log1p(_MU) * _LEVELS) / _LEVELS
    return np.sign(passed) * np.expm1(code * np.log1p(_MU)) / _MU


def simulate(sets: Sequence[Utterances], out: Path, home: Path, settings: ChannelSettings, max_failed: float) -> None:
    """Writes out/audio, and a data dir of it in out/data. `home` is where `out`'s files will end up."""
    segments = {name: segment for part in sets for name, segment in part.segments.items()}
    # An utterance's id may not suit a file name.
    files = {name: f"audio/{number}.flac" for number, name in enumerate(sorted(segments))}
    (out / "audio").mkdir()

    def write(utterance: str) -> float | str:
        try:
            with SegmentReader() as reader:
                samples = reader.read(segments[utterance])
        except AudioError as error:
            return str(error)
        heard = through_channel(samples, settings, zlib.crc32(utterance.encode()))
        soundfile.write(out / files[utterance], heard, SAMPLE_RATE)
        return len(heard) / SAMPLE_RATE

    seconds, dropped = separate_failures(zip(files, parallel_map(write, files), strict=True))
    dropped |= {name: reason for part in sets for name, reason in part.dropped.items()}
    record_dropped(out / "dropped", dropped, len(seconds) + len(dropped), max_failed)
    speaker_of = {name: speaker for part in sets for name, speaker in part.data["utt2spk"].items()}
    durations = {name: format_seconds(length) for name, length in seconds.items()}
    tables = {
        "utt2spk": {name: speaker_of[name] for name in seconds},
        "wav.scp": {name: str(home.resolve() / files[name]) for name in seconds},
    }
    DataDir(tables | {"utt2dur": durations, "reco2dur": durations}).write(out / "data")
