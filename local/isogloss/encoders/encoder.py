"""The interface that every encoder offers."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
import torch

from isogloss.encoders.ops import Compute, LayerNorm
from isogloss.encoders.transformer import State, TransformerLayer

FRAME_SECONDS = 0.02


class Encoder(ABC):
    """A pretrained encoder, loaded up to some layer, that takes 16 kHz clips of any mix of lengths."""

    compute: Compute
    layers: list[TransformerLayer]
    final_norm: LayerNorm | None = None
    """Set where the top layer is loaded and transformers' hidden_states gives it normalised."""

    anchor: ClassVar[str]
    """A tensor that shows under which prefix a checkpoint keeps the encoder."""

    @abstractmethod
    def frame_count(self, samples: int) -> int: ...

    @abstractmethod
    def input_frames(self, clips: Sequence[torch.Tensor]) -> torch.Tensor:
        """Layer 0: the transformer's input, packed, in fp32."""

    def own_embedding(self, frames: torch.Tensor, lengths: Sequence[int]) -> torch.Tensor:
        """[clips, width] from the top layer, for the checkpoints that bring their own pooling."""
        raise NotImplementedError

    def top_frames(self, clips: Sequence[np.ndarray]) -> tuple[torch.Tensor, ...]:
        """Each clip's frames as they leave the top layer that is loaded, before any final norm."""
        [top] = deque(self._states(clips), maxlen=1)
        return top.frames.split([self.frame_count(len(clip)) for clip in clips])

    @torch.inference_mode()
    def hidden_states(self, clips: Sequence[np.ndarray]) -> Iterator[State]:
        """Layers 0, 1, ... in turn, each the clips' frames end to end, numbered as transformers numbers them."""
        for layer, state in enumerate(self._states(clips)):
            norm = self.final_norm if layer == len(self.layers) else None
            yield state._replace(frames=norm(state.frames)) if norm else state

    @torch.inference_mode()
    def _states(self, clips: Sequence[np.ndarray]) -> Iterator[State]:
        lengths = [self.frame_count(len(clip)) for clip in clips]
        samples = list(map(torch.from_numpy, clips))
        if self.compute.device.type == "cuda":
            joined = torch.cat(samples).pin_memory().to(self.compute.device, non_blocking=True)
            samples = list(joined.split(list(map(len, clips))))
        state = State(self.input_frames(samples))
        for layer in self.layers:
            yield state
            state = layer(state.frames, lengths)
        yield state
