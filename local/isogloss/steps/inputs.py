"""What a step reads. Naming an input opens nothing, so a step can be described before its inputs exist."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss.data.datadir import SOUNDS_FILE
from isogloss.runtime.digests import audio_state, files_under, folder_state
from isogloss.runtime.text import read_text
from isogloss.steps.stamps import Origins, Stamp, content_of

if TYPE_CHECKING:
    from isogloss.encoders.checkpoint import Checkpoint

TIME_TABLES = ("wav.scp", "segments", "utt2dur", "reco2dur")
LABEL_TABLES = ("utt2spk", "utt2lang", "utt2source", "utt2voice", "wav.scp", "segments")
"""With those that tell which speakers share a recording or a voice."""


class Inputs:
    """Each input has a role, such as `data`, by which the stamp knows it."""

    def __init__(self) -> None:
        self.files: dict[str, Path] = {}
        self.folders: list[Path] = []
        """Those that are read as a whole."""
        self._listings: dict[str, Path] = {}
        self._corpora: dict[str, Path] = {}
        self._encoders: dict[str, str] = {}
        self._consulted: list[Path] = []
        self._origins = Origins()

    def file(self, role: str, path: str | Path | None) -> None:
        """It may be absent, or be a name that is no path."""
        if path:
            self.files[role] = Path(path)

    def tables(self, role: str, folder: Path, *names: str) -> None:
        for name in names:
            self.file(f"{role}/{name}", folder / name)

    def folder(self, role: str, folder: Path, *patterns: str) -> None:
        """All its files, or those that match."""
        self.folders.append(folder)
        names = files_under(folder) if folder.is_dir() else []
        self.tables(role, folder, *(n for n in names if not patterns or any(map(Path(n).full_match, patterns))))

    def embeddings(self, role: str, folder: Path) -> None:
        """A folder that `isogloss embed` or `quinphones` wrote."""
        tables = ("**/embeddings.json", "**/segments", "**/utt2uniq", "**/utt2speech", "**/utt2dur", "**/wav.scp")
        self.folder(role, folder, "**/layer*.ark", "phones", *tables)

    def confounds(self, role: str, data: Path, sounds: Path | None = None) -> None:
        """What the controls read of a data dir. `sounds` is another that stage 1 measured the same audio for."""
        self.audio(role, data, *LABEL_TABLES, "text", "spk2gender", "spk2sex", "spk2age", "utt2session")
        self.tables(role, sounds or data, SOUNDS_FILE)

    def archive(self, role: str, scp: Path) -> None:
        """An scp, and the arks that it points into."""
        self.file(role, scp)
        for number, ark in enumerate(dict.fromkeys(place.rpartition(":")[0] for place in scp_values(scp))):
            self.file(f"{role}/ark{number}", ark)

    def audio(self, role: str, data: Path, *more_tables: str) -> None:
        """A data dir's times, and the size and date of each recording."""
        self.tables(role, data, *TIME_TABLES, *more_tables)
        self.listed_files(role, data / "wav.scp")

    def listed_files(self, role: str, scp: Path) -> None:
        self._listings[f"{role}/files of {scp.name}"] = scp

    def corpus(self, role: str, folder: Path) -> None:
        """The size and date of each file."""
        self.folders.append(folder)
        self._corpora[role] = folder

    def encoder(self, role: str, name: str) -> None:
        self._encoders[role] = name

    def consulted(self, *paths: Path) -> None:
        """Files or folders that decide which inputs there are."""
        self._consulted += paths

    def looked_at(self) -> Iterator[tuple[str, Path]]:
        """What decides the digests, beside `files`."""
        yield from (("listed", scp) for scp in self._listings.values())
        yield from (("folder", folder) for folder in self.folders)
        yield from (("folder" if path.is_dir() else "file", path) for path in self._consulted)
        for name in self._encoders.values():
            yield from (("file", path) for path in _checkpoint(name).deciding_files)

    def digest_of(self, role: str) -> str | None:
        return content_of(self.files[role], self._origins(self.files[role])[1])

    def digests(self) -> dict[str, str | None]:
        return {
            **{role: self.digest_of(role) for role in self.files},
            **{role: audio_state(scp_values(scp)) for role, scp in self._listings.items()},
            **{role: folder_state(folder) for role, folder in self._corpora.items()},
            **{role: _checkpoint(name).state for role, name in self._encoders.items()},
        }

    def stamps(self) -> list[Stamp]:
        """Of the steps that wrote the files."""
        found = (self._origins(path)[0] for path in self.files.values())
        return list({id(stamp): stamp for stamp in found if stamp}.values())


def _checkpoint(name: str) -> Checkpoint:
    from isogloss.encoders.checkpoint import find_checkpoint

    return find_checkpoint(name)


def scp_values(scp: Path) -> list[str]:
    lines = read_text(scp).split("\n") if scp.is_file() else []
    return ["".join(line.split(None, 1)[1:]).rstrip() for line in lines if line.strip()]
