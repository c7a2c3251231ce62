"""The landscape's classifier as one system among others: trained on given utterances, and scoring all."""

from pathlib import Path

import numpy as np

from isogloss.classifier.folds import speaker_folds, spread_thin_varieties, usable_snippets
from isogloss.classifier.model import Model
from isogloss.classifier.sample import Labels, Sample, cell_means
from isogloss.classifier.selection import select
from isogloss.classifier.settings import ClassifierSettings
from isogloss.data.datadir import DataDir
from isogloss.encoders.store import Store
from isogloss.runtime.provenance import Provenance


def train_and_score(
    data: DataDir,
    store: Store,
    settings: ClassifierSettings,
    seed: int,
    provenance: Provenance,
    training: list[str],
    out: Path,
) -> tuple[list[str], dict[str, np.ndarray]]:
    """The varieties that it could learn, and the scores of each utterance with speech. The model goes into `out`."""
    everything = Sample.load(data, store)
    utterance = Labels.of([store.snippets["utt2uniq"][name] for name in everything.snippets])
    chosen = np.isin(utterance.names, training)[utterance.codes]
    usable, _ = usable_snippets(everything.where(chosen), settings.min_speech)
    if len(usable.variety.names) < 2:
        return [], {}
    sample, folds = spread_thin_varieties(usable, plain := speaker_folds(usable, settings.folds, seed), settings.folds)
    disjoint = data.has_speaker_labels and np.array_equal(folds, plain)
    selection = select(
        sample, np.unique(folds, return_inverse=True)[1], store.views, store.vectors, settings, nested=False
    )
    model = Model.of(selection, sample.variety.names, store.description, settings.min_speech, disjoint, provenance)
    model.save(out)
    spoken = everything.speech >= settings.min_speech
    scores, scored = model.scores(store.vectors)[everything.rows[spoken]], Labels.of(utterance.values[spoken])
    means = cell_means(scores, scored.codes, everything.seconds[spoken])
    scale = model.description.length_scale(np.bincount(scored.codes, everything.seconds[spoken]))
    return sample.variety.names, dict(zip(scored.names, means * scale[:, None], strict=True))
