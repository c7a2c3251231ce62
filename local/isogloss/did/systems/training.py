"""Training one system under one condition, and scoring the held-out and test utterances with it."""

import shutil
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from isogloss.data.arks import Matrices, read_ark
from isogloss.data.tables import read_table
from isogloss.did.conditions import Condition, Conditions
from isogloss.did.features.store import FeatureStore
from isogloss.did.frames import Frames
from isogloss.did.settings import FHVAE_SYSTEMS, IVECTOR_SYSTEMS, NETWORK_SYSTEMS, DidSettings, NetworkShape
from isogloss.did.systems.backends import IvectorBackend, Labelled, Linear, svm
from isogloss.errors import IsoglossError

# A system that lacks its input for more of the test set than this is not run.
_MOST_UNSCORED = 0.1

type ScoresOf = dict[str, np.ndarray]
type EncoderSystem = Callable[[list[str], Path], tuple[list[str], ScoresOf]]
"""From the training utterances and a folder for the model, to its varieties and every utterance's scores."""


class Unavailable(Exception):
    """Why a system cannot run on this corpus. The others go on."""


class Inputs(NamedTuple):
    """Earlier stages' folders, except where stated."""

    data: Path
    features: Path
    fhvae: Path
    bottleneck: Path
    ivectors: Path
    """`data`, where the corpus brings its own."""
    phones: Callable[[], Mapping[str, str]]
    encoder: EncoderSystem


class Trained(NamedTuple):
    scores: ScoresOf
    network: tuple[int, NetworkShape] | None = None
    front: Path | None = None
    """The model that makes its features."""


@dataclass
class Trainer:
    inputs: Inputs
    conditions: Conditions
    test: list[str]
    settings: DidSettings
    seed: int
    gpus: int

    @cached_property
    def store(self) -> FeatureStore:
        return FeatureStore(self.inputs.features)

    def train(self, system: str, condition: Condition, folder: Path) -> Trained:
        """Weights go into folder/model."""
        if system in NETWORK_SYSTEMS:
            return self._network(system, condition, folder)
        if system in IVECTOR_SYSTEMS:
            return self._ivectors(system, condition, folder / "model")
        if system == "encoder":
            varieties, scores = self.inputs.encoder(condition.training, folder / "model")
            if lacking := set(self.conditions.varieties) - set(varieties):
                shutil.rmtree(folder / "model", ignore_errors=True)
                raise Unavailable(f"{min(lacking)} has too little speech to train on")
            return Trained(scores)
        if system == "phonotactic":
            return self._tokens(self.inputs.phones(), condition, self.settings.phone_units, of_words=False)
        texts = read_table(path) if (path := self.inputs.data / "all" / "text").exists() else {}
        return self._tokens(texts, condition, self.settings.word_units, of_words=True)

    def _network(self, system: str, condition: Condition, folder: Path) -> Trained:
        from isogloss.data.models import save_weights
        from isogloss.did.systems.network_training import NetworkTraining
        from isogloss.neural.cores import on_cores
        from isogloss.neural.devices import pick_device

        stage = self.inputs.fhvae if system in FHVAE_SYSTEMS else self.inputs.bottleneck if system == "ubnf" else None
        matrices = Matrices(stage / f"{system}.scp") if stage else self.store.matrices(f"{system}_cmvn")
        frames = Frames(matrices, self.store.matrices("vad") if system in FHVAE_SYSTEMS else None)
        condition, scored = self._within(matrices.places, condition, "features")
        weight_of, originals = self._weights(condition), self.store.originals
        weights = {key: weight_of[utterance] for key, utterance in originals.items() if utterance in weight_of}
        class_of = {key: self.conditions.class_of[originals[key]] for key in [*weights, *condition.held_out]}
        classes, settings = len(self.conditions.varieties), self.settings.network
        training = NetworkTraining(frames, class_of, classes, weights, condition.held_out, settings)
        network = training.run(folder / "epochs", self.seed, self.gpus).to(pick_device(self.gpus))
        save_weights(folder / "model", network)
        scores = dict(zip(scored, on_cores(lambda key: network.scores(frames.read(key)), scored), strict=True))
        return Trained(scores, (frames.width, settings.shape), stage and stage / "model")

    def _ivectors(self, system: str, condition: Condition, model: Path) -> Trained:
        given = self.inputs.ivectors == self.inputs.data
        vectors = dict(read_ark(path := self.inputs.ivectors / "ivectors.ark"))
        shapes = {vector.shape if np.isfinite(vector).all() else () for vector in vectors.values()}
        if len(shapes) > 1 or any(len(shape) != 1 for shape in shapes):
            raise IsoglossError(f"{path} holds something other than finite vectors of one width. Make it again.")
        condition, scored = self._within(vectors, condition, "i-vectors")

        def stacked(utterances: Sequence[str]) -> np.ndarray:
            return np.array([vectors[utterance] for utterance in utterances], float)

        training, held_out = self._labelled(condition, stacked)
        by_svm = system == "ivector_svm"
        backend = (
            IvectorBackend.by_svm(training, held_out, self.settings.svm_c)
            if by_svm
            else IvectorBackend.by_cosine(training)
        )
        if not given:
            backend.save(model)
        scores = dict(zip(scored, backend(stacked(scored)), strict=True))
        return Trained(scores, front=None if given else self.inputs.ivectors / "model")

    def _tokens(self, texts: Mapping[str, str], condition: Condition, sizes: Sequence[int], of_words: bool) -> Trained:
        from isogloss.did.systems.tokens import UnitCounts

        spoken = {utterance for utterance, text in texts.items() if text}
        condition, scored = self._within(spoken, condition, "words" if of_words else "recognised phones")

        def fit(units: int) -> tuple[float, UnitCounts, Linear]:
            counts = UnitCounts(map(texts.__getitem__, condition.training), units, of_words)
            training, held_out = self._labelled(condition, lambda own: counts(map(texts.__getitem__, own)))
            classifier = svm(training, held_out, self.settings.svm_c)
            return classifier.accuracy(held_out), counts, classifier

        _, counts, classifier = max(map(fit, sizes), key=lambda trial: trial[0])
        return Trained(dict(zip(scored, classifier(counts(map(texts.__getitem__, scored))), strict=True)))

    def _within(self, known: Container[str], condition: Condition, what: str) -> tuple[Condition, list[str]]:
        """The condition as far as the system's input covers it, and the utterances to score."""
        source, target, held_out, test = ([u for u in own if u in known] for own in (*condition[1:], self.test))
        if len(test) < (1 - _MOST_UNSCORED) * len(self.test):
            raise Unavailable(f"{len(self.test) - len(test)} of {len(self.test)} test utterances have no {what}")
        if lacking := set(self.conditions.varieties) - {self.conditions.label_of[u] for u in source + target}:
            raise Unavailable(f"no training utterance of {min(lacking)} has {what}")
        if not held_out:
            raise Unavailable(f"no held-out utterance has {what}")
        return Condition(condition.name, source, target, held_out), held_out + test

    def _weights(self, condition: Condition) -> dict[str, float]:
        return dict.fromkeys(condition.source, 1.0) | dict.fromkeys(condition.target, self.settings.target_weight)

    def _labelled(self, condition: Condition, vectors: Callable[[list[str]], Any]) -> tuple[Labelled, Labelled]:
        """The training and the held-out utterances."""

        def labelled(weights: dict[str, float]) -> Labelled:
            classes = np.array([self.conditions.class_of[utterance] for utterance in weights])
            return Labelled(vectors(list(weights)), classes, np.array(list(weights.values())))

        return labelled(self._weights(condition)), labelled(dict.fromkeys(condition.held_out, 1.0))
