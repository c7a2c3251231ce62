"""The stages: where each writes, and what makes its output stale."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from isogloss.did.settings import FHVAE_SYSTEMS, PAPER_SYSTEMS, DidSettings
from isogloss.pipeline import inputs, obstacles
from isogloss.pipeline.output import Fingerprint, Output
from isogloss.pipeline.run import Run
from isogloss.runtime.digests import content_digest, digest

_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Stage:
    number: int
    name: str
    folder: str
    sections: tuple[str, ...]
    """The settings that it depends on: whole sections, or single keys such as mismatch.reference."""
    reads: Mapping[str, tuple[str, ...] | None] = field(default_factory=dict)
    """By earlier stage, the files that it reads. None is all."""
    source: tuple[str, ...] = ()
    """Subpackages, a change to which may alter its output."""
    outside: Callable[[Run], object] = lambda _: None
    """Its inputs from outside the workdir."""
    analyses: tuple[str, ...] = ()
    """It runs if any of these is on. Without any, it always runs."""
    obstacle: Callable[[Run], str | None] = lambda _: None
    """Any other reason for it to be off."""
    does_without: Callable[[Run], tuple[str, ...]] = lambda _: ()
    """Stages of `reads` that it has no use for under these settings."""

    def output(self, run: Run) -> Output:
        return Output(run.workdir / self.folder, self.name)

    def why_off(self, run: Run) -> str | None:
        if self.analyses and not set(self.analyses) & set(run.settings.analyses):
            return f"the analyses do not include {' or '.join(self.analyses)}"
        return self.obstacle(run)

    def settings(self, run: Run) -> dict[str, Any]:
        keys: dict[str, Any] = {}
        for section, _, key in (name.partition(".") for name in self.sections):
            keys[section] = keys.get(section, set()) | {key} if key else True
        chosen = run.settings.model_dump(mode="json", include=keys)
        if self.name == "data":
            chosen["corpus_folder"] = str(run.corpus or "downloads")
            chosen["standard_corpus_folder"] = str(run.standard_corpus or "")
        return chosen

    def sources(self, run: Run) -> list[Stage]:
        return [
            STAGES[name] for name in self.reads if name not in self.does_without(run) and not STAGES[name].why_off(run)
        ]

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


_MISMATCH, _PROBE, _DID = ("mismatch",), ("probe",), ("did",)
_SPLITS = ("train", "dev", "test")
_DID_SETTINGS = tuple(f"did.{key}" for key in DidSettings.model_fields if key != "bootstrap")
_ROLE_SETTINGS = ("recognizer.varieties", "recognizer.least_kept", "recognize.model", "mismatch.reference")


def _in(folders: tuple[str, ...], *files: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{file}" for folder in folders for file in ("wav.scp", "segments", "utt2dur", *files))


def _unsupervised(name: str, obstacle: Callable[[Run], str | None]) -> Stage:
    return Stage(11, name, f"exp/{name}", (name, "seed"), {"features": None}, (), inputs.unsupervised, _DID, obstacle)


def _unused_by_did(run: Run) -> tuple[str, ...]:
    needed_by = {"embed": "encoder", "recognize": "phonotactic"}
    return tuple(stage for stage, system in needed_by.items() if system not in run.settings.did.systems)


STAGES = {
    stage.name: stage
    for stage in (
        Stage(0, "download", "downloads", ("download",), outside=inputs.download, obstacle=obstacles.download),
        Stage(1, "data", "data", ("corpus", "data", "seed"), {"download": ()}, ("data", "corpora"), inputs.corpus),
        Stage(
            2,
            "embed",
            "dump/embed",
            ("embed",),
            {"data": _in(("all",))},
            (),
            inputs.embed,
            ("landscape", "did"),
            obstacles.embed,
        ),
        Stage(
            3,
            "landscape",
            "exp/landscape",
            ("landscape", "seed"),
            {"data": _in(("all",), "utt2spk", "utt2lang", "lang2group"), "embed": None},
            ("landscape", "stats", "data"),
            analyses=("landscape",),
            obstacle=obstacles.audio,
        ),
        Stage(
            4,
            "g2p",
            "exp/g2p",
            ("g2p", *_ROLE_SETTINGS),
            {"data": None},
            ("phones", "recognizer", "data"),
            inputs.g2p,
            _MISMATCH + _PROBE,
            obstacles.g2p,
        ),
        Stage(
            5,
            "train_recognizer",
            "exp/recognizer",
            ("recognizer", "seed"),
            {"g2p": _in(("train", "dev"), "phones")},
            (),
            inputs.train_recognizer,
            _MISMATCH + _PROBE,
            obstacles.train_recognizer,
        ),
        Stage(
            6,
            "recognize",
            "exp/recognize",
            ("recognize", "seed"),
            {"g2p": (*_in(("analysis",)), *_in(("test",), "phones", "utt2spk")), "train_recognizer": None},
            (),
            inputs.recognize,
            _MISMATCH,
            obstacles.after_g2p,
        ),
        Stage(
            7,
            "mismatch",
            "exp/mismatch",
            ("mismatch",),
            {"g2p": None, "train_recognizer": (), "recognize": None},
            ("mismatch", "phones", "stats", "data"),
            analyses=_MISMATCH,
            obstacle=obstacles.after_g2p,
        ),
        Stage(
            8,
            "align",
            "exp/align",
            ("align",),
            {"data": None, "train_recognizer": None},
            (),
            inputs.align,
            _PROBE,
            obstacles.align,
            does_without=lambda run: () if obstacles.aligns_by_ctc(run) else ("train_recognizer",),
        ),
        # Apart from the probe, so that a change of k embeds nothing.
        Stage(
            9,
            "quinphones",
            "dump/quinphones",
            ("quinphones",),
            {"data": _in(("all",), "utt2lang"), "align": ("ctm",)},
            (),
            inputs.quinphones,
            _PROBE,
            obstacles.align,
        ),
        Stage(
            9,
            "probe",
            "exp/probe",
            ("probe", "seed"),
            {"data": None, "align": None, "quinphones": None},
            ("probe", "phones", "stats", "data"),
            inputs.probe,
            _PROBE,
            obstacles.align,
        ),
        Stage(
            10,
            "channel",
            "dump/channel",
            ("channel",),
            {"data": _in(_SPLITS[1:], "utt2spk")},
            (),
            inputs.channel,
            _DID,
            obstacles.channel,
        ),
        Stage(
            10,
            "channel_embed",
            "dump/channel/embed",
            ("embed",),
            {"channel": None},
            (),
            inputs.embed,
            _DID,
            obstacles.channel_embed,
        ),
        Stage(
            10,
            "channel_phones",
            "dump/channel/phones",
            ("recognize",),
            {"channel": None, "train_recognizer": None},
            (),
            inputs.recognize,
            _DID,
            obstacles.channel_phones,
        ),
        Stage(
            10,
            "features",
            "dump/features",
            ("features",),
            {"data": _in(_SPLITS), "channel": None},
            (),
            inputs.features,
            _DID,
            obstacles.for_systems(PAPER_SYSTEMS),
        ),
        _unsupervised("fhvae", obstacles.for_systems(FHVAE_SYSTEMS)),
        _unsupervised("bottleneck", obstacles.for_systems(["ubnf"])),
        _unsupervised("ivectors", obstacles.ivectors),
        Stage(
            12,
            "train_did",
            "exp/did",
            (*_DID_SETTINGS, "landscape", "seed"),
            dict.fromkeys(
                (
                    "data",
                    "embed",
                    "recognize",
                    "channel_embed",
                    "channel_phones",
                    "features",
                    "fhvae",
                    "bottleneck",
                    "ivectors",
                )
            ),
            (),
            inputs.train_did,
            _DID,
            obstacles.did,
            _unused_by_did,
        ),
        Stage(
            13,
            "score_did",
            "exp/did",
            ("did", "seed"),
            {"data": None, "train_did": None},
            ("did", "stats", "data"),
            analyses=_DID,
            obstacle=obstacles.did,
        ),
        Stage(
            14,
            "report",
            "exp",
            ("title", "synthetic", "analyses", "report"),
            {
                "data": None,
                "embed": None,
                "landscape": None,
                "g2p": ("results.json",),
                "mismatch": None,
                "probe": None,
                "score_did": None,
            },
            ("report",),
            inputs.report,
        ),
    )
}
