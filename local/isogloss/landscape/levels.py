"""The paper's ladder: snippets pooled up to recordings, varieties and groups."""

from pathlib import Path

import numpy as np

from isogloss.classifier.sample import Sample, cell_means
from isogloss.data.arks import ark_writer
from isogloss.encoders.store import Store
from isogloss.encoders.views import View


def write_levels(sample: Sample, store: Store, layer: int, folder: Path, home: Path) -> None:
    """The maximum of the snippets' maxima and the mean of their means, as far as the store has them."""
    levels = {"recording": sample.recording, "variety": sample.variety, "group": sample.group}
    folder.mkdir(parents=True, exist_ok=True)
    for view in {View(layer, "max"), View(layer, "mean")} & set(store.views):
        vectors = store.vectors(view)[sample.rows]
        for level, labels in ((level, labels) for level, labels in levels.items() if labels):
            if view.pooling == "mean":
                pooled = cell_means(vectors, labels.codes, sample.seconds)
            else:
                pooled = np.full((len(labels.names), vectors.shape[1]), -np.inf, np.float32)
                np.maximum.at(pooled, labels.codes, vectors)
            with ark_writer(folder, f"{level}_{view}", home) as add:
                for name, vector in zip(labels.names, pooled, strict=True):
                    add(name, vector)
