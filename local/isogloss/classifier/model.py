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

from isogloss.classifier.novelty import Novelty, allowance, novelty_view, strangeness, strangeness_limit, usual_of
from isogloss.classifier.sample import Sample
from isogloss.classifier.settings import ClassifierSettings
from isogloss.confounds.results import Confound
from isogloss.data.models import damaged, read_description, write_description
from isogloss.encoders.checkpoint import EncoderDescription
from isogloss.encoders.store import Store
from isogloss.encoders.views import View
from isogloss.runtime.provenance import Provenance
from isogloss.stats.calibration import LengthScale

if TYPE_CHECKING:
    from isogloss.classifier.selection import Selection

FORMAT_VERSION = 2
_SHORT_SHARE = 0.1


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
    shortest_seconds: float = 0
    """Few of its training snippets were shorter."""
    band: tuple[float, float] | None = None
    """That of its cleaned speech. None if it takes the audio as recorded."""
    novelty: Novelty | None = None
    confound: Confound | None = None
    """What its corpus could not tell from the varieties."""


@dataclass
class Model:
    description: Description
    tensors: dict[str, np.ndarray]
    """`bias`, each view's `.centre` and `.weights`, and `usual` for the novelty."""

    @classmethod
    def of(
        cls,
        selection: Selection,
        sample: Sample,
        store: Store,
        settings: ClassifierSettings,
        speaker_disjoint: bool,
        provenance: Provenance,
    ) -> Model:
        final, embeddings = selection.final, store.description
        vectors = store.vectors(view := novelty_view(store.views))[sample.rows]
        shortest, longest = np.quantile(sample.seconds, [_SHORT_SHARE, 1]).tolist()
        description = Description(
            varieties=sample.variety.names,
            encoder=embeddings["encoder"],
            views=sorted(final.weights),
            snippet_seconds=min(embeddings["snippet_seconds"], longest),
            shortest_seconds=min(embeddings["snippet_seconds"], shortest),
            band=embeddings.get("band"),
            novelty=Novelty(view, strangeness_limit(vectors, sample, selection.folds)),
            min_speech=settings.min_speech,
            length_scale=final.length_scale,
            log_prior=final.log_prior.tolist(),
            members=final.members,
            speaker_disjoint=speaker_disjoint,
            provenance=provenance,
        )
        tensors = {"bias": final.bias, "usual": usual_of(vectors)}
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
        if widths != {len(description.varieties)} or (description.novelty and "usual" not in tensors):
            raise damaged(folder)
        return cls(description, tensors)

    def scores(self, vectors: Callable[[View], np.ndarray]) -> np.ndarray:
        """Of one snippet, or of several in rows."""
        return self.tensors["bias"] + sum(
            (vectors(view) - self.tensors[f"{view}.centre"]) @ self.tensors[f"{view}.weights"]
            for view in self.description.views
        )

    def strangeness(self, vectors: Callable[[View], np.ndarray], seconds: float) -> float:
        """Of one snippet."""
        if not (novelty := self.description.novelty):
            return 0
        found = float(strangeness(vectors(novelty.view), self.tensors["usual"]))
        return found - allowance(seconds, self.description.shortest_seconds)

    def probabilities(self, scores: np.ndarray, seconds: np.ndarray, equal_priors: bool) -> dict[str, float]:
        """Of one recording, from its snippets' scores and lengths."""
        pooled = np.average(scores, axis=0, weights=seconds) * self.description.length_scale(seconds.sum())
        pooled += 0 if equal_priors else self.description.log_prior
        return dict(zip(self.description.varieties, softmax(pooled).tolist(), strict=True))
