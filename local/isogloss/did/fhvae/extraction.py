"""`isogloss extract` with an FHVAE."""

from pathlib import Path

import torch

from isogloss.did.extraction import FrameExtractor, Transform
from isogloss.did.fhvae.latents import Latents


class Extractor(FrameExtractor):
    def load(self, model: Path, device: torch.device) -> Transform:
        return Latents(model, device)
