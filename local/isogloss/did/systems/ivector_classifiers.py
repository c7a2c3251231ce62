"""An SVM, or LDA and the cosine, on i-vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from isogloss.data.arks import read_ark
from isogloss.did.conditions import Condition
from isogloss.did.systems.backends import IvectorBackend
from isogloss.did.systems.base import Task, Trained
from isogloss.errors import IsoglossError


def train(task: Task, condition: Condition, folder: Path) -> Trained:
    vectors = dict(read_ark(path := task.inputs["ivectors"] / "ivectors.ark"))
    shapes = {vector.shape if np.isfinite(vector).all() else () for vector in vectors.values()}
    if len(shapes) > 1 or any(len(shape) != 1 for shape in shapes):
        raise IsoglossError(f"{path} holds something other than finite vectors of one width. Make it again.")
    condition, scored = task.within(vectors, condition, "i-vectors")

    def stacked(utterances: Sequence[str]) -> np.ndarray:
        return np.array([vectors[utterance] for utterance in utterances], float)

    training, held_out = task.labelled(condition, stacked)
    if task.system == "ivector_svm":
        backend = IvectorBackend.by_svm(training, held_out, task.settings.svm_c)
    else:
        backend = IvectorBackend.by_cosine(training)
    # Only with their extractor and its features can i-vectors be made for new audio.
    if is_whole := (extractor := path.with_name("model")).exists() and "features" in task.inputs:
        task.refuse_if_test_was_heard()
        backend.save(folder / "model")
    return Trained(dict(zip(scored, backend(stacked(scored)), strict=True)), front=extractor if is_whole else None)
