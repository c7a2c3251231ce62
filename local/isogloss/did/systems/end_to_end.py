"""The paper's network, on spectral features or on what an unsupervised model made of them."""

from pathlib import Path

from isogloss.data.arks import Matrices
from isogloss.data.models import save_weights
from isogloss.did.conditions import Condition
from isogloss.did.features.store import FeatureStore
from isogloss.did.frames import Frames
from isogloss.did.systems.base import Task, Trained
from isogloss.did.systems.network_training import NetworkTraining
from isogloss.neural.cores import on_cores
from isogloss.neural.devices import pick_device


def train(task: Task, condition: Condition, folder: Path) -> Trained:
    store, front = FeatureStore(task.inputs["features"]), task.inputs.get("fhvae") or task.inputs.get("bottleneck")
    if front:
        task.refuse_if_test_was_heard()
    matrices = Matrices(front / f"{task.system}.scp") if front else store.matrices(f"{task.system}_cmvn")
    frames = Frames(matrices, store.matrices("vad") if "fhvae" in task.inputs else None)
    condition, scored = task.within(matrices.places, condition, "features")
    weight_of, originals = task.weights(condition), store.originals
    weights = {key: weight_of[utterance] for key, utterance in originals.items() if utterance in weight_of}
    class_of = {key: task.conditions.class_of[originals[key]] for key in [*weights, *condition.held_out]}
    classes, settings = len(task.conditions.varieties), task.settings.network
    training = NetworkTraining(frames, class_of, classes, weights, condition.held_out, settings)
    network = training.run(folder / "epochs", task.seed, task.gpus).to(pick_device(task.gpus))
    save_weights(folder / "model", network)
    scores = dict(zip(scored, on_cores(lambda key: network.scores(frames.read(key)), scored), strict=True))
    return Trained(scores, (frames.width, settings.shape), front and front / "model")
