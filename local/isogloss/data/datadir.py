"""A Kaldi data dir in memory."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from isogloss.data.tables import Table, invert, read_table, write_table
from isogloss.errors import IsoglossError


class Key(StrEnum):
    """What a file's first column holds."""

    UTTERANCE = "utterance"
    SPEAKER = "speaker"
    RECORDING = "recording"
    VARIETY = "variety"


_UTTERANCE_FILES = (
    *("utt2spk", "segments", "text", "utt2lang", "utt2dur", "utt2uniq", "utt2num_frames", "utt2speech"),
    *("phones", "labels.scp", "utt2accent", "utt2split", "utt2source", "utt2place", "feats.scp", "vad.scp"),
    *("utt2session", "utt2voice", "utt2tier"),
)
STANDARD_FILES: dict[str, Key] = {
    **dict.fromkeys(_UTTERANCE_FILES, Key.UTTERANCE),
    **dict.fromkeys(("spk2gender", "spk2sex", "spk2age", "cmvn.scp"), Key.SPEAKER),
    **dict.fromkeys(("wav.scp", "reco2dur", "reco2file_and_channel"), Key.RECORDING),
    "lang2group": Key.VARIETY,
}
PARTIAL_FILES = ("spk2sex", "spk2age", "utt2session", "utt2voice", "utt2tier")
"""These have lines only where something is known. Kaldi's spk2gender must have all."""
SOUNDS_FILE = "sounds.safetensors"
"""What stage 1 measured in the audio of data/all."""
INVERSES = {"spk2utt": "utt2spk", "lang2utt": "utt2lang"}


class Segment(NamedTuple):
    recording: str
    start: float = 0.0
    end: float | None = None
    """None runs to the end of the recording."""
    channel: int | None = None
    """From 0. None mixes the channels, as far as that is safe."""

    @classmethod
    def parse(cls, value: str) -> Segment:
        """Raises ValueError unless the value is `recording start end [channel]` with sound times."""
        recording, start, end, *channel = value.split()
        segment = cls(recording, float(start), None if float(end) == -1 else float(end), *map(int, channel[:1]))
        in_order = 0 <= segment.start < (1e9 if segment.end is None else segment.end) <= 1e9
        if not in_order or len(channel) > 1 or (segment.channel or 0) < 0:
            raise ValueError(value)
        return segment

    def __str__(self) -> str:
        end = "-1" if self.end is None else format_seconds(self.end)
        channel = "" if self.channel is None else f" {self.channel}"
        return f"{self.recording} {format_seconds(self.start)} {end}{channel}"


def format_seconds(seconds: float) -> str:
    """Precise to a sample at any common rate."""
    return f"{seconds:.6f}".rstrip("0").rstrip(".")


@dataclass
class DataDir:
    """Tables by file name. spk2utt and lang2utt are derived on writing."""

    tables: dict[str, Table]
    extra_files: Mapping[str, Key] | None = None

    @classmethod
    def read(cls, path: Path, extra_files: Mapping[str, Key] | None = None) -> DataDir:
        """The tables as they are. `checks.load_data_dir` also makes sure that they agree."""
        if not path.is_dir():
            raise IsoglossError(f"{path} is not a folder. Give a Kaldi data dir.")
        names = [name for name in {**STANDARD_FILES, **(extra_files or {})} if (path / name).exists()]
        return cls({name: read_table(path / name) for name in names}, extra_files)

    def write(self, path: Path) -> None:
        for name, table in self.with_inverses().items():
            write_table(path / name, table)

    def with_inverses(self) -> dict[str, Table]:
        return self.tables | {
            name: {value: " ".join(keys) for value, keys in invert(self[source]).items()}
            for name, source in INVERSES.items()
            if source in self
        }

    def __getitem__(self, name: str) -> Table:
        return self.tables[name]

    def __contains__(self, name: str) -> bool:
        return name in self.tables

    def key_of(self, name: str) -> Key:
        return STANDARD_FILES.get(name) or (self.extra_files or {})[name]

    @property
    def utterance_file(self) -> str:
        """The file that decides which utterances there are."""
        return next((name for name in ("utt2spk", "segments", "wav.scp") if name in self), "text")

    @property
    def utterances(self) -> list[str]:
        return sorted(self[self.utterance_file])

    def segment(self, utterance: str) -> Segment:
        return Segment.parse(self["segments"][utterance]) if "segments" in self else Segment(utterance)

    def owners(self, key: Key) -> Table:
        """Each utterance's speaker, recording or variety, where it has one."""
        if key is Key.RECORDING and "segments" in self:
            return {utterance: value.split(None, 1)[0] for utterance, value in self["segments"].items() if value}
        if key in (Key.UTTERANCE, Key.RECORDING):
            return {utterance: utterance for utterance in self[self.utterance_file]}
        return self.tables.get("utt2spk" if key is Key.SPEAKER else "utt2lang", {})

    def sources(self) -> Table:
        """What each utterance was cut from: its utt2source, or else its audio. Two ids for one file are one source."""
        locations = self.tables.get("wav.scp", {})
        audio = {name: locations.get(recording, recording) for name, recording in self.owners(Key.RECORDING).items()}
        return audio | self.tables.get("utt2source", {})

    def subset(self, utterances: Iterable[str]) -> DataDir:
        return self.subsets([list(utterances)])[0]

    def subsets(self, parts: Iterable[Collection[str]]) -> list[DataDir]:
        """Each part's utterances, with the speakers, recordings and varieties that they use."""
        owners = {key: self.owners(key) for key in {self.key_of(name) for name in self.tables}}
        subsets = []
        for part in parts:
            kept = {key: [owner[name] for name in part if name in owner] for key, owner in owners.items()}
            tables = {
                name: {key: table[key] for key in kept[self.key_of(name)] if key in table}
                for name, table in self.tables.items()
            }
            subsets.append(DataDir(tables, self.extra_files))
        return subsets

    @property
    def sexes(self) -> Table:
        """Of the speakers whose sex is known."""
        return self.tables.get("spk2sex", {}) | self.tables.get("spk2gender", {})

    def of_unknown_speakers(self) -> list[str]:
        """Utterances. By Kaldi's convention, such a speaker is named as the utterance or its recording."""
        recordings, sources = self.owners(Key.RECORDING), self.tables.get("utt2source", {})
        return [u for u, name in self.owners(Key.SPEAKER).items() if name in (u, recordings.get(u), sources.get(u))]

    @property
    def has_speaker_labels(self) -> bool:
        return "utt2spk" in self and not self.of_unknown_speakers()
