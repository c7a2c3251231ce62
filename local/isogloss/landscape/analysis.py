"""`isogloss landscape`: both protocols, the distances and the saved model."""

import logging
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isogloss.audio.sounds import Sounds
from isogloss.classifier.folds import is_thin, speaker_folds, spread_thin_varieties, usable_snippets
from isogloss.classifier.model import Model
from isogloss.classifier.sample import Sample
from isogloss.classifier.selection import select
from isogloss.confounds.controls import Controls, listen
from isogloss.confounds.results import Claim, in_words
from isogloss.confounds.verdict import judge
from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir
from isogloss.data.sheets import write_sheet
from isogloss.data.splits import FEWEST_FOLDS, with_shuffled_varieties
from isogloss.data.tables import Table, write_table
from isogloss.encoders.store import Store
from isogloss.encoders.views import View
from isogloss.landscape.distances import measure
from isogloss.landscape.evaluation import Evaluation, classified
from isogloss.landscape.levels import write_levels
from isogloss.landscape.paper import PaperProtocol
from isogloss.landscape.results import Distances, LandscapeResults, PaperResults
from isogloss.landscape.settings import LandscapeSettings
from isogloss.landscape.tree import newick
from isogloss.runtime.provenance import Provenance, Skipped
from isogloss.runtime.text import write_text
from isogloss.stats.bootstrap import SpeakerBootstrap
from isogloss.stats.intervals import Classification

log = logging.getLogger(__name__)


def analyse(
    data_dir: Path,
    store_dir: Path,
    out: Path,
    home: Path,
    settings: LandscapeSettings,
    seed: int,
    provenance: Provenance,
) -> LandscapeResults | Skipped:
    """Writes into `out`, which will be moved to `home`."""
    data, store = load_data_dir(data_dir, needed=("utt2spk", "utt2lang")), Store(store_dir)
    sounds = listen(data, data_dir) if store.cleanest.snippets["utt2uniq"] else {}
    analysis = _Analysis(data, sounds, store, settings, seed)
    write_table(out / "skipped", analysis.skipped)
    if len(analysis.usable.variety.names) < 2:
        log.warning("No landscape: %s", reason := f"it needs two varieties with {FEWEST_FOLDS} snippets of speech each")
        return Skipped(skipped=reason)
    with warnings.catch_warnings():
        # scikit-learn suspects a regression target when each class is one file.
        warnings.filterwarnings("ignore", "The number of unique classes")
        outcome = analysis.evaluate()
        analysis.save_model(outcome, out / "model", provenance)
        analysis.write_levels(out / "pooled", home / "pooled")
        if settings.shuffle_labels:
            analysis = _Analysis(with_shuffled_varieties(data, seed), sounds, store, settings, seed)
            outcome = analysis.evaluate()
        return analysis.report(outcome, out)


class _Outcome(NamedTuple):
    sound: Evaluation | None
    """Of the varieties with enough speakers, less those that a control is tangled with."""
    claim: Claim | None
    thin: list[str]
    shared: Evaluation | None
    """Of all varieties, if the thin ones are to be mapped."""


class _Analysis:
    def __init__(self, data: DataDir, sounds: Sounds, store: Store, settings: LandscapeSettings, seed: int) -> None:
        self._data, self._sounds, self._settings, self._seed = data, sounds, settings, seed
        self._store, self._recorded = store.cleanest, store if store.holds_recorded else None
        self._everything = Sample.load(data, self._store)
        self.usable, reasons = usable_snippets(self._everything, settings.min_speech)
        absent = data["utt2spk"].keys() - set(self._everything.utterances.tolist())
        self.skipped: Table = reasons | {u: self._store.dropped.get(u, "it has no embedding") for u in absent}
        self._disjoint = "speaker" if data.has_speaker_labels else "recording"
        layer = max(self._store.views).layer if settings.paper.layer == "last" else settings.paper.layer
        self._paper_view = View(layer, settings.paper.pooling)

    def evaluate(self) -> _Outcome:
        usable, count = self.usable, self._settings.folds
        folds = speaker_folds(usable, count, self._seed)
        thin, sound, claim, shared = is_thin(usable, folds), None, None, None
        if names := np.unique(usable.variety.values[thin]).tolist():
            log.warning("Too few independent speakers for a test on unheard ones: %s", ", ".join(names))
        if len(usable.variety.names) - len(names) > 1:
            sound, claim = self._judged(usable.where(~thin), folds[~thin])
        if names and self._settings.thin_varieties == "map":
            shared = self._evaluate(*spread_thin_varieties(usable, folds, count))
        return _Outcome(sound, claim, names, shared)

    def save_model(self, outcome: _Outcome, folder: Path, provenance: Provenance) -> None:
        if widest := outcome.shared or outcome.sound:
            disjoint = not outcome.shared and self._disjoint == "speaker"
            model = Model.of(widest.selection, widest.sample, self._store, self._settings, disjoint, provenance)
            model.description.confound = outcome.claim["confound"] if outcome.claim else None
            model.save(folder)

    def write_levels(self, folder: Path, home: Path) -> None:
        store = self._recorded or self._store
        write_levels(Sample.load(self._data, store), store, self._paper_view.layer, folder, home)

    def report(self, outcome: _Outcome, out: Path) -> LandscapeResults:
        sound, claim, thin, shared = outcome
        for evaluation, folder in ((sound, out), (shared, out / "shared_speakers")):
            if evaluation:
                evaluation.write_predictions(folder)
        if claim:
            log.log(logging.WARNING if claim["confound"] else logging.INFO, in_words(claim))
        mapped = shared or (sound if claim and not claim["confound"] else None)
        return {
            "encoder": self._store.description["encoder"],
            "precisions": self._store.description["precisions"],
            "band": self._store.description.get("band"),
            "snippets": len(self._everything),
            "snippets_skipped": len(self._everything) - len(self.usable),
            "shuffled": self._settings.shuffle_labels,
            "varieties_left_out": sorted(set(self._data["utt2lang"].values()) - set(self.usable.variety.names)),
            "claim": claim,
            "default": sound.results(self._disjoint) if sound else None,
            "thin_varieties": thin,
            "shared_speakers": shared.results(None) if shared else None,
            "distances": _written(measure(mapped), out) if mapped else None,
            "paper": self._paper(sound),
        }

    def _judged(self, sample: Sample, folds: np.ndarray) -> tuple[Evaluation, Claim]:
        controls = Controls.of(self._data.subset(set(sample.utterances.tolist())), self._sounds)
        evaluation = self._evaluate(sample, folds)
        claim = judge(controls, sample.utterances, evaluation.scores, sample.variety.names)
        if (kept := np.isin(sample.variety.values, claim["varieties"])).all():
            return evaluation, claim
        evaluation, of_kept = self._judged(sample.where(kept), folds[kept])
        return evaluation, {**of_kept, "tangles": [*claim["tangles"], *of_kept["tangles"]]}

    def _evaluate(self, sample: Sample, folds: np.ndarray) -> Evaluation:
        folds = np.unique(folds, return_inverse=True)[1]
        selection = select(sample, folds, self._store.views, self._store.vectors, self._settings)
        bootstrap = SpeakerBootstrap(sample.unit.codes, sample.variety.codes, self._settings.bootstrap, self._seed)
        return Evaluation(sample, folds, selection, bootstrap)

    def _paper(self, sound: Evaluation | None) -> PaperResults | Skipped:
        if not self._settings.paper.enabled:
            return {"skipped": "landscape.paper.enabled is false"}
        if not self._recorded:
            return {"skipped": "it needs the audio as recorded, and only the cleaned speech was embedded"}
        if self._paper_view not in self._recorded.views:
            return {"skipped": f"it needs {self._paper_view}, which embed.layers and embed.pooling leave out"}
        everything, vectors = Sample.load(self._data, self._recorded), self._recorded.vectors(self._paper_view)
        protocol = PaperProtocol(everything, vectors, self._settings.paper, self._seed)
        return protocol.results(
            self._paper_view, self._on_default_folds(protocol, everything, sound) if sound else None
        )

    def _on_default_folds(self, protocol: PaperProtocol, recorded: Sample, sound: Evaluation) -> Classification:
        """The paper's classifier on the recorded snippets of the default protocol's utterances."""
        fold_of = dict(zip(sound.sample.utterances.tolist(), sound.folds.tolist(), strict=True))
        sample = recorded.where(np.isin(recorded.utterances, list(fold_of)))
        predicted = protocol.cross_validate(sample, np.array([fold_of[name] for name in sample.utterances]))
        return classified(sample, predicted)


def _written(distances: Distances, out: Path) -> Distances:
    names, matrix = distances["varieties"], distances["distance"]
    write_sheet(out / "distances.tsv", ["", *names], ([name, *row] for name, row in zip(names, matrix, strict=True)))
    write_text(out / "tree.nwk", newick(distances["tree"], names))
    return distances
