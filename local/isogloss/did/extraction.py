"""Applying a network to the features of a store."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from isogloss.data.arks import Matrices
from isogloss.data.sharded_arks import Outcomes, ShardedArks
from isogloss.did.features.store import FRAMES_A_SECOND
from isogloss.neural.cores import on_cores
from isogloss.runtime.jobs import Job

type Transform = Callable[[np.ndarray], Mapping[str, np.ndarray]]


def extract_frames(transform: Transform, source: Matrices, scratch: Path, home: Path, job: Job) -> ShardedArks:
    """This job's share."""

    def outcomes(keys: list[str]) -> Outcomes:
        return ((key, transform(source.rows(key))) for key in keys)

    arks = ShardedArks({key: source.length(key) / FRAMES_A_SECOND for key in source.places}, scratch, home)
    arks.compute(outcomes, on_cores, "extracting", job)
    return arks
