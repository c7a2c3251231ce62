"""The saved classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from scipy.special import softmax

from isogloss.data.models import damaged, read_description, write_description
from isogloss.encoders.checkpoint import EncoderDescription
from isogloss.encoders.store import StoreDescription
from isogloss.encoders.views import View
from isogloss.runtime.provenance import Provenance
from isogloss.stats.calibration import LengthScale

if TYPE_CHECKING:
    from isogloss.classifier.selection import Selection

FORMAT_VERSION = 1


class Description(BaseModel):
    format_version: int = FORMAT_VERSION
    kind: Literal["landscape"] = "landscape"
    varieties: list[str]
    encoder: EncoderDescription
    views: list[View]
    snippet_seconds: float
    min_speech: float
    length_scale: LengthScale
    log_prior: list[float]
    members: dict[str, float]
    speaker_disjoint: bool
    """Whether the calibration was fitted on speakers that the classifiers had not heard."""
    provenance: Provenance


@dataclass
class Model:
    description: Description
    tensors: dict[str, np.ndarray]
    """`bias`, and each view's `.centre` and `.weights`."""

    @classmethod
    def of(
        cls,
        selection: Selection,
        varieties: list[str],
        embeddings: StoreDescription,
        min_speech: float,
        speaker_disjoint: bool,
        provenance: Provenance,
    ) -> Model:
        final = selection.final
        description = Description(
            varieties=varieties,
            encoder=embeddings["encoder"],
            views=sorted(final.weights),
            snippet_seconds=embeddings["snippet_seconds"],
            min_speech=min_speech,
            length_scale=final.length_scale,
            log_prior=final.log_prior.tolist(),
            members=final.members,
            speaker_disjoint=speaker_disjoint,
            provenance=provenance,
        )
        tensors = {"bias": final.bias}
        for view, weights in final.weights.items():
            tensors |= {f"{view}.centre": selection.centres[view], f"{view}.weights": weights}
        return cls(description, tensors)

    def save(self, folder: Path) -> None:
        write_description(folder, self.description)
        contiguous = {name: np.ascontiguousarray(tensor, np.float32) for name, tensor in self.tensors.items()}
        (folder / "model.safetensors").write_bytes(save(contiguous))

    @classmethod
    def load(cls, folder: Path) -> Model:
        description = read_description(folder, Description)
        try:
            tensors = load_file(folder / "model.safetensors")
            widths = {
                len(tensors["bias"]),
                len(description.log_prior),
                *(tensors[f"{view}.weights"].shape[1] for view in description.views),
            }
        except SafetensorError, KeyError, IndexError:
            widths = set()
        if widths != {len(description.varieties)}:
            raise damaged(folder)
        return cls(description, tensors)

    def scores(self, vectors: Callable[[View], np.ndarray]) -> np.ndarray:
        """Of one snippet, or of several in rows."""
        return self.tensors["bias"] + sum(
            (vectors(view) - self.tensors[f"{view}.centre"]) @ self.tensors[f"{view}.weights"]
            for view in self.description.views
        )

    def probabilities(self, scores: np.ndarray, seconds: np.ndarray, equal_priors: bool) -> dict[str, float]:
        """Of one recording, from its snippets' scores and lengths."""
        pooled = np.average(scores, axis=0, weights=seconds) * self.description.length_scale(seconds.sum())
        pooled += 0 if equal_priors else self.description.log_prior
        return dict(zip(self.description.varieties, softmax(pooled).tolist(), strict=True))
