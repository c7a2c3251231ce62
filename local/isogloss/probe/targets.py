"""The chunks under a probe, and a binary target for each phone, class, variety and speaker."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from isogloss.data.datadir import DataDir, Key
from isogloss.data.splits import independent_units
from isogloss.phones.classes import ipa_classes, question_classes
from isogloss.phones.maps import without_breaks
from isogloss.probe.results import DroppedFeature, FeatureScore

GROUPS = ("phone", "class", "variety", "speaker")


class Feature(NamedTuple):
    group: str
    name: str

    def dropped(self, reason: str) -> DroppedFeature:
        return DroppedFeature(group=self.group, name=self.name, reason=reason)

    def scored(self, score: float, instances: int) -> FeatureScore:
        return FeatureScore(group=self.group, name=self.name, score=score, instances=int(instances))


@dataclass
class Targets:
    features: list[Feature]
    present: csr_array
    """[chunks, features], 1 or 0. A phone's place in its chunk plays no part."""
    variety: np.ndarray
    utterance: np.ndarray
    unit: np.ndarray | None
    """Speakers, joined where they share a recording. None if the speakers are unknown."""

    @classmethod
    def of(cls, data: DataDir, questions: Path | None) -> Targets:
        """In key order. A chunk's utterance comes from utt2uniq, or else it is its recording."""
        chunks, sources = data.utterances, data.tables.get("utt2uniq") or data.owners(Key.RECORDING)
        spelt = data.tables.get("phones") or data.tables.get("text", {})
        names, members = {}, {}
        names["phone"], members["phone"] = _indicators([list(without_breaks(spelt.get(chunk, ""))) for chunk in chunks])
        classes = question_classes(questions) if questions else ipa_classes(names["phone"])
        names["class"] = sorted(name for name, class_phones in classes.items() if class_phones & set(names["phone"]))
        inside = [[phone in classes[name] for name in names["class"]] for phone in names["phone"]]
        members["class"] = members["phone"] @ csr_array(np.reshape(inside, (len(inside), len(names["class"]))) * 1.0)
        known = data.has_speaker_labels and any(data["utt2spk"][chunk] != sources[chunk] for chunk in chunks)
        for group, file in {"variety": "utt2lang", **({"speaker": "utt2spk"} if known else {})}.items():
            names[group], members[group] = _indicators([[data[file][chunk]] for chunk in chunks])
        utterance, unit = (
            np.unique([owner[chunk] for chunk in chunks], return_inverse=True)[1]
            for owner in (sources, independent_units(data))
        )
        present = (hstack(list(members.values()), format="csr") > 0).astype(np.float32)
        features = [Feature(group, name) for group, labels in names.items() for name in labels]
        return cls(features, present, members["variety"].indices, utterance, unit if known else None)

    def columns(self, group: str) -> np.ndarray:
        return np.flatnonzero([feature.group == group for feature in self.features])

    def votes(self, neighbours: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """[queries, columns]: how many of each query's neighbours have each feature."""
        count, k = neighbours.shape
        links = csr_array(
            (np.ones(count * k, np.float32), neighbours.ravel(), k * np.arange(count + 1)), (count, len(self.variety))
        )
        return (links @ self.present[:, columns]).astype(np.int8).toarray()

    def truth(self, queries: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.present[queries][:, columns].astype(bool).toarray()


def _indicators(labels: list[list[str]]) -> tuple[list[str], csr_array]:
    names = sorted({label for chunk_labels in labels for label in chunk_labels})
    number = {name: code for code, name in enumerate(names)}
    codes, ends = (
        [number[label] for chunk_labels in labels for label in chunk_labels],
        np.cumsum([0, *map(len, labels)]),
    )
    return names, csr_array((np.ones(len(codes)), np.array(codes, int), ends), (len(labels), len(names)))
