"""`isogloss extract` with a bottleneck network."""

from pathlib import Path

import torch

from isogloss.did.bottleneck.network import Bottleneck
from isogloss.did.extraction import FrameExtractor, Transform


class Extractor(FrameExtractor):
    def load(self, model: Path, device: torch.device) -> Transform:
        network = Bottleneck.load(model).to(device)
        return lambda frames: {"ubnf": network.features(frames)}
