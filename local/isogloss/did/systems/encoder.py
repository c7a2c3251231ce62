"""The landscape's classifier, on a pretrained encoder's embeddings."""

import shutil
from pathlib import Path

from isogloss.classifier.system import train_and_score
from isogloss.did.conditions import Condition, whole_corpus
from isogloss.did.systems.base import Task, Trained, Unavailable
from isogloss.encoders.store import PatchedStore, Store


def train(task: Task, condition: Condition, folder: Path) -> Trained:
    store, model = Store(task.inputs["embeddings"]).cleanest, folder / "model"
    if simulated := task.inputs.get("channel_embeddings"):
        store = PatchedStore(store.folder, Store(simulated).cleanest, task.target_domain)
    varieties, scores = train_and_score(
        whole_corpus(task.data), store, task.classifier, task.seed, task.provenance, task.weights(condition), model
    )
    if lacking := set(task.conditions.varieties) - set(varieties):
        shutil.rmtree(model, ignore_errors=True)
        raise Unavailable(f"{min(lacking)} has too little speech to train on")
    return Trained(scores)
