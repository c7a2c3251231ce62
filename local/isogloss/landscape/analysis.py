"""`isogloss landscape`: both protocols, the distances and the saved model."""

import logging
import warnings
from pathlib import Path

import numpy as np

from isogloss.classifier.folds import FEWEST_FOLDS, is_thin, speaker_folds, spread_thin_varieties, usable_snippets
from isogloss.classifier.model import Model
from isogloss.classifier.sample import Sample
from isogloss.classifier.selection import select
from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir
from isogloss.data.sheets import write_sheet
from isogloss.data.tables import write_table
from isogloss.encoders.store import Store
from isogloss.encoders.views import View
from isogloss.landscape.distances import measure
from isogloss.landscape.evaluation import Evaluation
from isogloss.landscape.levels import write_levels
from isogloss.landscape.paper import PaperProtocol
from isogloss.landscape.results import LandscapeResults, PaperResults
from isogloss.landscape.settings import LandscapeSettings
from isogloss.landscape.tree import newick
from isogloss.runtime.provenance import Provenance, Skipped
from isogloss.runtime.text import write_text
from isogloss.stats.bootstrap import SpeakerBootstrap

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
    data = load_data_dir(data_dir, needed=("utt2spk", "utt2lang"))
    store = Store(store_dir)
    everything = Sample.load(data, store)
    if settings.shuffle_labels:
        everything = everything.with_shuffled_varieties(seed)
    usable, reasons = usable_snippets(everything, settings.min_speech)
    absent = data["utt2spk"].keys() - set(store.snippets["utt2uniq"].values())
    write_table(out / "skipped", reasons | dict.fromkeys(absent, "it has no embedding"))
    if len(usable.variety.names) < 2:
        log.warning("No landscape: %s", reason := f"it needs two varieties with {FEWEST_FOLDS} snippets of speech each")
        return Skipped(skipped=reason)
    analysis = _Analysis(store, settings, seed, data, provenance)
    with warnings.catch_warnings():
        # scikit-learn suspects a regression target when each class is one file.
        warnings.filterwarnings("ignore", "The number of unique classes")
        results = analysis.run(everything, usable, out)
    write_levels(everything, store, analysis.paper_view.layer, out / "pooled", home / "pooled")
    return results


class _Analysis:
    def __init__(
        self, store: Store, settings: LandscapeSettings, seed: int, data: DataDir, provenance: Provenance
    ) -> None:
        self._store, self._settings, self._seed, self._provenance = store, settings, seed, provenance
        self._disjoint = "speaker" if data.has_speaker_labels else "recording"
        self._varieties = set(data["utt2lang"].values())
        layer = max(store.views).layer if settings.paper.layer == "last" else settings.paper.layer
        self.paper_view = View(layer, settings.paper.pooling)

    def run(self, everything: Sample, usable: Sample, out: Path) -> LandscapeResults:
        """The headline covers the varieties with enough speakers. The map and the model cover all."""
        folds = speaker_folds(usable, self._settings.folds, self._seed)
        thin = is_thin(usable, folds)
        thin_varieties = np.unique(usable.variety.values[thin]).tolist()
        supported = usable.where(~thin)
        sound = self._evaluate(supported, folds[~thin]) if len(supported.variety.names) > 1 else None
        if sound and not thin_varieties:
            whole = sound
        else:
            log.warning("Too few %ss for a %s-disjoint test: %s", *[self._disjoint] * 2, ", ".join(thin_varieties))
            whole = self._evaluate(*spread_thin_varieties(usable, folds, self._settings.folds))
        results: LandscapeResults = {
            "encoder": self._store.description["encoder"],
            "precisions": self._store.description["precisions"],
            "snippets": len(everything),
            "snippets_skipped": len(everything) - len(usable),
            "shuffled": self._settings.shuffle_labels,
            "varieties_left_out": sorted(self._varieties - set(usable.variety.names)),
            "default": sound.results(self._disjoint) if sound else None,
            "thin_varieties": thin_varieties,
            "shared_speakers": None if whole is sound else whole.results(None),
            "distances": measure(whole),
            "paper": self._paper(everything, sound),
        }
        if sound:
            sound.write_predictions(out)
        if whole is not sound:
            whole.write_predictions(out / "shared_speakers")
        names, matrix = results["distances"]["varieties"], results["distances"]["distance"]
        write_sheet(
            out / "distances.tsv", ["", *names], ([name, *row] for name, row in zip(names, matrix, strict=True))
        )
        write_text(out / "tree.nwk", newick(results["distances"]["tree"], names))
        disjoint, stored = whole is sound and self._disjoint == "speaker", self._store.description
        model = Model.of(
            whole.selection, whole.sample.variety.names, stored, self._settings.min_speech, disjoint, self._provenance
        )
        model.save(out / "model")
        return results

    def _evaluate(self, sample: Sample, folds: np.ndarray) -> Evaluation:
        folds = np.unique(folds, return_inverse=True)[1]
        selection = select(sample, folds, self._store.views, self._store.vectors, self._settings)
        bootstrap = SpeakerBootstrap(sample.unit.codes, sample.variety.codes, self._settings.bootstrap, self._seed)
        return Evaluation(sample, folds, selection, bootstrap)

    def _paper(self, everything: Sample, sound: Evaluation | None) -> PaperResults | Skipped:
        if not self._settings.paper.enabled:
            return {"skipped": "landscape.paper.enabled is false"}
        if self.paper_view not in self._store.views:
            return {"skipped": f"it needs {self.paper_view}, which embed.layers and embed.pooling leave out"}
        protocol = PaperProtocol(everything, self._store.vectors(self.paper_view), self._settings.paper, self._seed)
        on_default_folds = sound.of_snippets(protocol.cross_validate(sound.sample, sound.folds)) if sound else None
        return protocol.results(self.paper_view, on_default_folds)
