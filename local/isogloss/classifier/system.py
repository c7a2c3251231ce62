"""The landscape's classifier as one system among others: trained on given utterances, and scoring all."""

from collections.abc import Mapping
from dataclasses import replace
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
    training: Mapping[str, float],
    out: Path,
) -> tuple[list[str], dict[str, np.ndarray]]:
    """The varieties that it could learn, and the scores of each utterance with speech. The model goes into `out`.

    `training` gives each training utterance's weight.
    """
    everything = Sample.load(data, store)
    weights = np.array([training.get(utterance, 0) for utterance in everything.utterances])
    usable, _ = usable_snippets(replace(everything, weights=weights).where(weights > 0), settings.min_speech)
    if len(usable.variety.names) < 2:
        return [], {}
    sample, folds = spread_thin_varieties(usable, plain := speaker_folds(usable, settings.folds, seed), settings.folds)
    disjoint = data.has_speaker_labels and np.array_equal(folds, plain)
    selection = select(
        sample, np.unique(folds, return_inverse=True)[1], store.views, store.vectors, settings, nested=False
    )
    model = Model.of(selection, sample, store, settings, disjoint, provenance)
    model.save(out)
    spoken = everything.speech >= settings.min_speech
    scores, scored = model.scores(store.vectors)[everything.rows[spoken]], Labels.of(everything.utterances[spoken])
    means = cell_means(scores, scored.codes, everything.seconds[spoken])
    scale = model.description.length_scale(np.bincount(scored.codes, everything.seconds[spoken]))
    return sample.variety.names, dict(zip(scored.names, means * scale[:, None], strict=True))
