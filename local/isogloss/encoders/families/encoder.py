"""The interface that every encoder offers."""

import itertools
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
import torch

from isogloss.encoders.families.transformer import State, TransformerLayer
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.operators.layers import LayerNorm
from isogloss.encoders.operators.packing import Packing, Waveforms

FRAME_SECONDS = 0.02


class Overflow(Exception):
    """A batch's activations left the range of fp16."""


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
    def input_frames(self, waveforms: Waveforms, packing: Packing) -> torch.Tensor:
        """Layer 0: the transformer's input, packed, in fp32."""

    def lid_embedding(self, frames: torch.Tensor, packing: Packing) -> torch.Tensor:
        """[clips, width] from the top layer, for the checkpoints that bring their own pooling."""
        raise NotImplementedError

    def packing(self, clips: Sequence[np.ndarray]) -> Packing:
        """Of the clips' frames."""
        return Packing((self.frame_count(len(clip)) for clip in clips), self.compute.device)

    def top_frames(self, clips: Sequence[np.ndarray], packing: Packing) -> torch.Tensor:
        """The frames as they leave the top layer that is loaded, before any final norm."""
        [top] = deque(self._states(clips, packing), maxlen=1)
        return top.frames

    @torch.inference_mode()
    def hidden_states(self, clips: Sequence[np.ndarray], packing: Packing) -> Iterator[State]:
        """Layers 0, 1, ... in turn, each the clips' frames end to end, numbered as transformers numbers them."""
        for layer, state in enumerate(self._states(clips, packing)):
            norm = self.final_norm if layer == len(self.layers) else None
            yield state._replace(frames=norm(state.frames)) if norm else state

    @torch.inference_mode()
    def _states(self, clips: Sequence[np.ndarray], packing: Packing) -> Iterator[State]:
        state = State(self.input_frames(Waveforms(clips, self.compute.device), packing))
        for layer, following in itertools.zip_longest(self.layers, self.layers[1:]):
            yield state
            state = layer(state, packing, following)
        # The residual stream carries any infinity to the top.
        if self.compute.precision == "fp16" and not state.frames.sum().isfinite():
            raise Overflow
        yield state
