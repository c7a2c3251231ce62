"""A data dir, ready for its audio to be read."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from isogloss.audio.segments import AudioSegment, known_segments
from isogloss.audio.survey import survey
from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir, Key
from isogloss.data.tables import Table


class Utterances(NamedTuple):
    data: DataDir
    segments: dict[str, AudioSegment]
    dropped: Table
    """Why each of the others has no segment."""


def load_utterances(
    path: Path, copies: Path | None = None, needed: Collection[str] = (), trust_durations: bool = True
) -> Utterances:
    """Each recording is opened for its length, unless utt2dur and reco2dur give them all.

    Without utt2spk, each recording stands for a speaker.
    """
    data = load_data_dir(path, needed=("wav.scp", *needed))
    data.tables.setdefault("utt2spk", data.owners(Key.RECORDING))
    if trust_durations and "utt2dur" in data and "reco2dur" in data:
        return Utterances(data, known_segments(data, copies), {})
    found = survey(data, copies)
    return Utterances(data, found.segments, found.dropped)
