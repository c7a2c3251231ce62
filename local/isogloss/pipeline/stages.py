"""The stages: where each writes, and what makes its output stale."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from isogloss.data.tables import read_table
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.pipeline.digests import content_digest, digest, file_digest, files_under, stat_digest
from isogloss.pipeline.output import Fingerprint, Output
from isogloss.pipeline.run import Run

# Embedding is too dear to redo for each change to the source. Raise this when a change alters the vectors.
EMBEDDING_REVISION = 1
_PACKAGE = Path(__file__).parents[1]
_AUDIO_FILES = ("all/wav.scp", "all/segments", "all/utt2dur")
_LABEL_FILES = ("all/utt2spk", "all/utt2lang", "all/lang2group")


@dataclass(frozen=True)
class Stage:
    number: int
    name: str
    folder: str
    sections: tuple[str, ...]
    """The settings that it depends on."""
    reads: Mapping[str, tuple[str, ...] | None] = field(default_factory=dict)
    """By earlier stage, the files that it reads. None is all."""
    source: tuple[str, ...] = ()
    """Subpackages, a change to which may alter its output."""
    outside: Callable[[Run], object] = lambda _: None
    """Its inputs from outside the workdir."""
    analyses: tuple[str, ...] = ()
    """It runs if any of these is on. Without any, it always runs."""

    def output(self, run: Run) -> Output:
        return Output(run.workdir / self.folder, self.name)

    def why_off(self, run: Run) -> str | None:
        if self.name == "download" and not run.downloads:
            return "--corpus gives the corpus" if run.corpus else "the recipe fetches nothing"
        if self.analyses and not set(self.analyses) & set(run.settings.analyses):
            return f"{' or '.join(self.analyses)} is not among the analyses"
        return None

    def settings(self, run: Run) -> dict[str, Any]:
        chosen = run.settings.model_dump(mode="json", include=set(self.sections))
        return chosen | ({"corpus_folder": str(run.corpus or "downloads")} if self.name == "data" else {})

    def sources(self, run: Run) -> list["Stage"]:
        return [STAGES[name] for name in self.reads if not STAGES[name].why_off(run)]

    def earlier_output(self, run: Run) -> dict[str, str]:
        return {stage.name: stage.output(run).content(self.reads[stage.name]) for stage in self.sources(run)}

    def fingerprint(self, run: Run) -> Fingerprint:
        return {
            "settings": self.settings(run),
            "earlier output": self.earlier_output(run),
            "inputs": digest(self.outside(run)),
            "code": digest([content_digest(_PACKAGE / name) for name in self.source]),
        }

    def __str__(self) -> str:
        return f"stage {self.number} {self.name}"


def _download_inputs(run: Run) -> object:
    return file_digest(run.recipe / "local" / "download.sh")


def _corpus_inputs(run: Run) -> object:
    corpus = run.corpus_folder()
    return content_digest(run.recipe / "local"), stat_digest(f"{corpus}/{name}" for name in files_under(corpus))


def audio_digest(wav_scp: Path) -> str:
    """Each word of a command may be a file that it reads."""
    locations = set(read_table(wav_scp).values())
    words = {word.strip("'\"|") for command in locations if command.endswith("|") for word in command.split()}
    return stat_digest(sorted(locations | {word for word in words if Path(word).suffix}))


def _embed_inputs(run: Run) -> object:
    encoder = find_checkpoint(run.settings.embed.encoder)
    return EMBEDDING_REVISION, encoder.identity, audio_digest(run.workdir / "data" / "all" / "wav.scp")


STAGES = {
    stage.name: stage
    for stage in (
        Stage(0, "download", "downloads", ("download",), outside=_download_inputs),
        Stage(1, "data", "data", ("corpus", "data", "seed"), {"download": ()}, ("data", "corpora"), _corpus_inputs),
        Stage(2, "embed", "dump/embed", ("embed",), {"data": _AUDIO_FILES}, (), _embed_inputs, ("landscape",)),
        Stage(
            3,
            "landscape",
            "exp/landscape",
            ("landscape", "seed"),
            {"data": (*_AUDIO_FILES, *_LABEL_FILES), "embed": None},
            ("landscape", "stats", "data"),
            analyses=("landscape",),
        ),
        Stage(
            14,
            "report",
            "exp",
            ("title", "synthetic", "analyses"),
            {"data": None, "embed": None, "landscape": None},
            ("report",),
        ),
    )
}
