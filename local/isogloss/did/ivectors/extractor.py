"""i-vectors by Kaldi's programs: a diagonal UBM and a total variability model, on 20 cepstra with their deltas."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from isogloss.data.arks import Matrices, ark_writer, read_ark
from isogloss.data.tables import write_table
from isogloss.did.features.store import FeatureStore
from isogloss.did.frames import Frames
from isogloss.did.ivectors.settings import IvectorSettings
from isogloss.phones import mfa
from isogloss.runtime.machine import core_count
from isogloss.runtime.progress import Progress

# Kaldi runs these as commands, so they name only fixed files in the working folder.
_FRAMES = "ark,s,cs:select-feats 0-19 scp:frames.scp ark:- | add-deltas ark:- ark:- |"
_POSTERIORS = ("gmm-global-get-post", "--n=20", "--min-post=0.025", "ubm", _FRAMES, "ark:OUT")
_MODEL_FILES = ("ubm", "extractor")
_FRAMES_A_COMPONENT, _UBM_ITERATIONS = 500, 15


def train_extractor(mfcc: Matrices, keys: Sequence[str], settings: IvectorSettings, scratch: Path, out: Path) -> None:
    frames = Frames(mfcc)
    pieces = {
        f"{key}-{start}": f"{mfcc.places[key]}[{start}:{stop - 1}]"
        for key in keys
        for _, start, stop in frames.equal_pieces(key, settings.training_frames)
    }
    write_table(scratch / "frames.scp", pieces)
    threads, components = f"--num-threads={core_count()}", settings.components
    sizes = f"--num-gauss={components}", f"--num-frames={_FRAMES_A_COMPONENT * components}"
    width = f"--ivector-dim={settings.width}"
    steps = {
        "ubm": ("gmm-global-init-from-feats", threads, *sizes, f"--num-iters={_UBM_ITERATIONS}", _FRAMES, "OUT"),
        "posteriors": _POSTERIORS,
        "full": ("gmm-global-to-fgmm", "ubm", "OUT"),
        "0.ie": ("ivector-extractor-init", width, "--use-weights=false", "full", "OUT"),
    }
    for n in range(settings.iterations):
        steps[f"{n}.acc"] = ("ivector-extractor-acc-stats", threads, f"{n}.ie", _FRAMES, "ark,s,cs:posteriors", "OUT")
        steps[f"{n + 1}.ie"] = ("ivector-extractor-est", threads, f"{n}.ie", f"{n}.acc", "OUT")
    with Progress("training the i-vector extractor", len(steps), "steps") as progress:
        for made, words in steps.items():
            _make(scratch, made, *words)
            progress.advance()
    out.mkdir(parents=True, exist_ok=True)
    for name, trained in zip(_MODEL_FILES, ("ubm", f"{settings.iterations}.ie"), strict=True):
        shutil.copyfile(scratch / trained, out / name)


def extract(model: Path, scp: Path, scratch: Path | None = None) -> dict[str, np.ndarray]:
    """`scp` lists normalised MFCC."""
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        for link, target in {"frames.scp": scp, **{file: model / file for file in _MODEL_FILES}}.items():
            (folder / link).symlink_to(target.resolve())
        _make(folder, "posteriors", *_POSTERIORS)
        threads = f"--num-threads={core_count()}"
        _make(folder, "vectors", "ivector-extract", threads, "extractor", _FRAMES, "ark,s,cs:posteriors", "ark:OUT")
        return dict(read_ark(folder / "vectors"))


def write_ivectors(model: Path, store: FeatureStore, scratch: Path, home: Path, out: Path) -> None:
    """Perturbed copies get none."""
    places = store.matrices("mfcc_cmvn").places
    write_table(scratch / "originals.scp", {key: place for key, place in places.items() if store.originals[key] == key})
    with ark_writer(out, "ivectors", home) as add:
        for key, vector in extract(model, scratch / "originals.scp", scratch).items():
            add(key, vector)


def extract_one(model: Path, mfcc_cmvn: np.ndarray) -> np.ndarray:
    with tempfile.TemporaryDirectory() as name:
        with ark_writer(Path(name), "mfcc", Path(name)) as add:
            add("one", mfcc_cmvn)
        return extract(model, Path(name) / "mfcc.scp")["one"]


def _make(folder: Path, made: str, program: str, *arguments: str) -> None:
    """The last argument has OUT for the file to make. What an earlier run made is kept."""
    if not (folder / made).exists():
        remedy = "With little speech, lower ivectors.components and ivectors.width."
        mfa.run(folder, program, *arguments, doing=program, remedy=remedy, within=folder)
        (folder / "OUT").rename(folder / made)
