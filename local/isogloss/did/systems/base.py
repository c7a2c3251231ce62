"""What a system is given to train on, and what it gives back."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from isogloss.classifier.settings import ClassifierSettings
from isogloss.data.tables import read_keys
from isogloss.did.conditions import Condition, Conditions
from isogloss.did.settings import DidSettings, NetworkShape
from isogloss.errors import IsoglossError
from isogloss.runtime.provenance import Provenance

# A system that lacks its input for more of the test set than this is not run.
_MOST_UNSCORED = 0.1


class Unavailable(Exception):
    """Why a system cannot run on this corpus. The others go on."""


class Labelled(NamedTuple):
    vectors: Any
    """Dense or sparse."""
    classes: np.ndarray
    weights: np.ndarray


class Trained(NamedTuple):
    scores: dict[str, np.ndarray]
    network: tuple[int, NetworkShape] | None = None
    front: Path | None = None
    """The model that makes its features."""


@dataclass
class Task:
    """One system on one corpus. Its module's `train(task, condition, folder)` puts any weights into folder/model."""

    system: str
    data: Path
    inputs: Mapping[str, Path]
    settings: DidSettings
    classifier: ClassifierSettings
    seed: int
    gpus: int
    provenance: Provenance

    def __post_init__(self) -> None:
        self.conditions = Conditions(self.data, self.settings, self.seed)
        self.test = read_keys(self.data / "test" / "utt2spk")

    @property
    def target_domain(self) -> set[str]:
        """The utterances that a simulated channel replaces."""
        dev = self.data / "dev" / "utt2spk"
        return {*self.test, *(read_keys(dev) if dev.exists() else ())}

    def refuse_if_test_was_heard(self) -> None:
        """For a system on a model that learnt from the features without labels."""
        if heard := set(self.test).intersection(read_keys(listing := self.inputs["features"] / "unlabelled")):
            raise IsoglossError(
                f"{listing} has test utterances, such as {min(heard)}, so the model behind {self.system} may have "
                "trained on them. Run `isogloss features` with --test, and train that model again."
            )

    def within(self, known: Container[str], condition: Condition, what: str) -> tuple[Condition, list[str]]:
        """The condition as far as the system's input covers it, and the utterances to score."""
        source, target, held_out, test = ([u for u in part if u in known] for part in (*condition[1:], self.test))
        if len(test) < (1 - _MOST_UNSCORED) * len(self.test):
            raise Unavailable(f"{len(self.test) - len(test)} of {len(self.test)} test utterances have no {what}")
        if lacking := set(self.conditions.varieties) - {self.conditions.label_of[u] for u in source + target}:
            raise Unavailable(f"no training utterance of {min(lacking)} has {what}")
        if not held_out:
            raise Unavailable(f"no held-out utterance has {what}")
        return Condition(condition.name, source, target, held_out), held_out + test

    def weights(self, condition: Condition) -> dict[str, float]:
        return dict.fromkeys(condition.source, 1.0) | dict.fromkeys(condition.target, self.settings.target_weight)

    def labelled(self, condition: Condition, vectors: Callable[[list[str]], Any]) -> tuple[Labelled, Labelled]:
        """The training and the held-out utterances."""

        def labelled(weights: dict[str, float]) -> Labelled:
            classes = np.array([self.conditions.class_of[utterance] for utterance in weights])
            return Labelled(vectors(list(weights)), classes, np.array(list(weights.values())))

        return labelled(self.weights(condition)), labelled(dict.fromkeys(condition.held_out, 1.0))
