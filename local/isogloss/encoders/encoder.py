"""The interface that every encoder offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from isogloss.encoders.ops import Compute, LayerNorm
from isogloss.encoders.transformer import State, TransformerLayer


class Encoder(ABC):
    """A pretrained encoder, loaded up to some layer, that takes 16 kHz clips of any mix of lengths."""

    compute: Compute
    layers: list[TransformerLayer]
    final_norm: LayerNorm | None = None
    """Set where the top layer is loaded and transformers' hidden_states gives it normalised."""

    @abstractmethod
    def frame_count(self, samples: int) -> int: ...

    @abstractmethod
    def input_frames(self, clips: Sequence[torch.Tensor]) -> torch.Tensor:
        """Layer 0: the transformer's input, packed, in fp32."""

    @torch.inference_mode()
    def hidden_states(self, clips: Sequence[np.ndarray]) -> Iterator[State]:
        """Layers 0, 1, ... in turn, each the clips' frames end to end, numbered as transformers numbers them."""
        lengths = [self.frame_count(len(clip)) for clip in clips]
        state = State(self.input_frames([torch.from_numpy(clip).to(self.compute.device) for clip in clips]))
        for layer in self.layers:
            yield state
            state = layer(state.frames, lengths)
        yield state._replace(frames=self.final_norm(state.frames)) if self.final_norm else state
