"""From clips to pooled vectors."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch

from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.families.encoder import Encoder
from isogloss.encoders.pooled import Pooled
from isogloss.encoders.pooling import pool
from isogloss.encoders.runner import Runner, to_host
from isogloss.encoders.views import View


class Embedder(Runner[Pooled]):
    def __init__(
        self,
        checkpoint: Checkpoint,
        views: Sequence[View],
        precision: str,
        device: torch.device,
    ) -> None:
        self._poolings = {
            layer: [view.pooling for view in layer_views]
            for layer, layer_views in itertools.groupby(sorted(views), lambda v: v.layer)
        }
        super().__init__(checkpoint, max(self._poolings), precision, device)

    @torch.inference_mode()
    def process(self, encoder: Encoder, clips: list[np.ndarray]) -> list[Pooled]:
        packing = encoder.packing(clips)
        on_device: dict[View, torch.Tensor] = {}
        for layer, state in enumerate(encoder.hidden_states(clips, packing)):
            if poolings := self._poolings.get(layer):
                pooled = pool(state, packing, poolings, encoder.compute.fused)
                pooled |= {"lid": encoder.lid_embedding(state.frames, packing)} if "lid" in poolings else {}
                on_device |= {View(layer, pooling): vectors for pooling, vectors in pooled.items()}
        # One copy from the device for the whole batch.
        joined = to_host(torch.cat(list(on_device.values()), dim=1))
        by_view = np.split(joined, np.cumsum([vectors.shape[1] for vectors in on_device.values()])[:-1], axis=1)
        by_clip = zip(packing.lengths, *by_view, strict=True)
        return [Pooled(frames, dict(zip(on_device, rows, strict=True))) for frames, *rows in by_clip]
