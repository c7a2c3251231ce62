"""A corpus's utterances, gathered one by one and written as the data dir that stage 1 checks."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from isogloss.audio.recording import AUDIO_SUFFIXES
from isogloss.data.datadir import PARTIAL_FILES, STANDARD_FILES, DataDir, Key, Segment
from isogloss.data.sheets import TABLE_SUFFIXES
from isogloss.data.tables import Table, write_table
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_json, write_json

# An utterance may lack these, and then gets an empty value. Any other table is written only if it is whole.
_MAY_BE_EMPTY = ("text", "phones", "labels.scp", "utt2place")
_UNWRITABLE = re.compile("[\0\n\r\ud800-\udfff]")
SHARED_FILES = ("lexicon.txt", "questions.hed", "ivectors.ark")
"""What a corpus may bring for all its utterances."""


class Remarks(NamedTuple):
    """What a recipe tells stage 1 beside the data dir."""

    notes: list[str]
    """How it read the corpus."""
    unused: Table
    """Files, with the reason."""
    columns: dict[str, Table]
    """Whatever else is known of the utterances, by column."""

    @classmethod
    def read(cls, listed: Path) -> Remarks:
        return cls(**read_json(path)) if (path := listed / "remarks.json").exists() else cls([], {}, {})

    def write(self, listed: Path) -> None:
        write_json(listed / "remarks.json", self._asdict())


class Listing:
    def __init__(self) -> None:
        self.tables: defaultdict[str, Table] = defaultdict(dict)
        self.dropped: Table = {}
        """Faulty utterances, with the reason."""
        self.excluded: Table = {}
        """Those that the settings leave out."""
        self.notes, self.unused, self.columns = Remarks([], {}, {})

    def add(
        self,
        utterance: str,
        speaker: str,
        variety: str,
        audio: Path | None,
        segment: Segment | None = None,
        labels: Path | None = None,
        **more: str | None,
    ) -> None:
        """Ids hold no spaces. `labels` is a file of phone times.

        `more` has values by table, such as text, spk2gender or lang2group. None is unknown.
        """
        if utterance in self.tables["utt2spk"]:
            raise IsoglossError(f"the corpus has two utterances named {utterance}. Remove or rename one.")
        if audio and (audio.suffix.lower() not in AUDIO_SUFFIXES or _UNWRITABLE.search(str(audio))):
            # What ends in | would be run as a command.
            self.dropped[utterance] = (
                f"{str(audio)!r} has no audio suffix, or holds a line break or a byte that is no text"
            )
            return
        segment = segment or Segment(utterance)
        keys = {Key.UTTERANCE: utterance, Key.SPEAKER: speaker, Key.VARIETY: variety, Key.RECORDING: segment.recording}
        row = {"utt2spk": speaker, "utt2lang": variety, "wav.scp": audio, "segments": audio and segment}
        for name, value in (row | {"labels.scp": labels} | more).items():
            if value:
                text = str(value) if isinstance(value, Path) else " ".join(str(value).split())
                self.tables[name][keys[STANDARD_FILES[name]]] = text

    def write(self, out: Path, if_empty: str) -> None:
        """`if_empty` is the error for a corpus without utterances."""
        if not self.tables["utt2spk"]:
            tables = {name: why for name, why in self.unused.items() if name.lower().endswith(TABLE_SUFFIXES)}
            reasons = [
                f"{name}: {why}" for part in (tables, self.dropped, self.excluded) for name, why in [*part.items()][:3]
            ]
            raise IsoglossError("\n".join([if_empty, *reasons]))
        data = DataDir(dict(self.tables))
        if all(value == f"{name} 0 -1" for name, value in self.tables.get("segments", {}).items()):
            data.tables.pop("segments", None)
        for name, table in list(data.tables.items()):
            keys = set(data.owners(data.key_of(name)).values())
            if name in _MAY_BE_EMPTY:
                data.tables[name] = dict.fromkeys(keys, "") | table
            elif name == "lang2group":
                data.tables[name] = {key: key for key in keys} | table
            elif name not in PARTIAL_FILES and not keys <= table.keys():
                del data.tables[name]
                if name == "spk2gender":
                    data.tables["spk2sex"] = table
        data.write(out)
        for name, table in {"dropped": self.dropped, "excluded": self.excluded}.items():
            write_table(out / name, table)
        Remarks(self.notes, self.unused, self.columns).write(out)
        if "wav.scp" not in data:
            (out / "no_audio").touch()
