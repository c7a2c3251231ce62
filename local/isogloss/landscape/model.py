"""The saved classifier: model.json and model.safetensors. Neither can hold code."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from scipy.special import softmax

from isogloss.data.text import read_json, write_json
from isogloss.encoders.views import View
from isogloss.errors import IsoglossError
from isogloss.settings import validated
from isogloss.stats.calibration import LengthScale

FORMAT_VERSION = 1


class Description(BaseModel):
    format_version: int = FORMAT_VERSION
    kind: Literal["landscape"] = "landscape"
    varieties: list[str]
    encoder: dict[str, str | None]
    views: list[View]
    snippet_seconds: float
    min_speech: float
    length_scale: LengthScale
    log_prior: list[float]
    members: dict[str, float]
    speaker_disjoint: bool
    """Whether the calibration was fitted on speakers that the classifiers had not heard."""
    provenance: dict[str, Any]


@dataclass
class Model:
    description: Description
    tensors: dict[str, np.ndarray]
    """`bias`, and each view's `.centre` and `.weights`."""

    def save(self, folder: Path) -> None:
        write_json(folder / "model.json", self.description.model_dump(mode="json"))
        contiguous = {name: np.ascontiguousarray(tensor, np.float32) for name, tensor in self.tensors.items()}
        (folder / "model.safetensors").write_bytes(save(contiguous))

    @classmethod
    def load(cls, folder: Path) -> "Model":
        path = folder / "model.json"
        if not path.is_file():
            raise IsoglossError(f"{folder} holds no model.json. Give a model folder, such as exp/landscape/model.")
        stored = read_json(path)
        if stored.get("format_version") != FORMAT_VERSION:
            raise IsoglossError(
                f"{path} has format {stored.get('format_version')}, not {FORMAT_VERSION}. Upgrade isogloss."
            )
        description = validated(Description, stored, lambda _: str(path))
        try:
            tensors = load_file(folder / "model.safetensors")
            widths = {
                len(tensors["bias"]),
                len(description.log_prior),
                *(tensors[f"{view}.weights"].shape[1] for view in description.views),
            }
        except (SafetensorError, KeyError, IndexError):
            widths = set()
        if widths != {len(description.varieties)}:
            raise IsoglossError(
                f"{folder / 'model.safetensors'} is damaged or belongs to another model. Copy it again."
            )
        return cls(description, tensors)

    def scores(self, vectors: Mapping[View, np.ndarray]) -> np.ndarray:
        """Of one snippet, or of several in rows."""
        return self.tensors["bias"] + sum(
            (vectors[view] - self.tensors[f"{view}.centre"]) @ self.tensors[f"{view}.weights"]
            for view in self.description.views
        )

    def probabilities(self, scores: np.ndarray, seconds: np.ndarray, equal_priors: bool) -> dict[str, float]:
        """Of one recording, from its snippets' scores and lengths."""
        pooled = np.average(scores, axis=0, weights=seconds) * self.description.length_scale(seconds.sum())
        pooled += 0 if equal_priors else self.description.log_prior
        return dict(zip(self.description.varieties, softmax(pooled).tolist(), strict=True))
