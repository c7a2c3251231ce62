"""transformers' encoders, as a careful script would call them."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
import torch.nn.functional as F
from transformers import AutoConfig, AutoModel, Wav2Vec2FeatureExtractor, WhisperFeatureExtractor

RATE = 16_000

type Clips = Sequence[np.ndarray]
type Way = Callable[[Clips], list[np.ndarray]]
"""To each clip's mean of the top layer."""


def like_lengths(clips: Clips, size: int) -> list[tuple[int, ...]]:
    return list(itertools.batched(sorted(range(len(clips)), key=lambda index: -len(clips[index])), size, strict=False))


def batched(encode: Way, size: int, streams: int = 1) -> Way:
    def way(clips: Clips) -> list[np.ndarray]:
        order = like_lengths(clips, size)
        batches = ([clips[index] for index in batch] for batch in order)
        with ThreadPoolExecutor(streams) as pool:
            vectors = itertools.chain(*(pool.map if streams > 1 else map)(encode, batches))
        found = dict(zip(itertools.chain(*order), vectors, strict=True))
        return [found[index] for index in range(len(clips))]

    return way


class Peer(ABC):
    def __init__(self, model: torch.nn.Module) -> None:
        self.model = model

    @abstractmethod
    def prepare(self, clips: Clips) -> list[torch.Tensor]:
        """The work of the feature extractor."""

    @abstractmethod
    def encode(self, *inputs: torch.Tensor) -> torch.Tensor: ...

    @torch.inference_mode()
    def __call__(self, clips: Clips) -> list[np.ndarray]:
        return list(self.encode(*(one.to(self.model.device) for one in self.prepare(clips))).cpu().numpy())


class Wav2Vec2Peer(Peer):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__(model)
        # isogloss's top layer, like transformers' last hidden state, comes before this norm.
        model.encoder.layer_norm = torch.nn.Identity()
        self._features = Wav2Vec2FeatureExtractor(return_attention_mask=True)

    def prepare(self, clips: Clips) -> list[torch.Tensor]:
        """Equally long clips get no mask, which allows the fastest attention."""
        inputs = self._features(list(clips), sampling_rate=RATE, padding=True, return_tensors="pt")
        return [inputs.input_values] + [inputs.attention_mask] * (len(set(map(len, clips))) > 1)

    def encode(self, values: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        frames = self.model(values.to(self.model.dtype), attention_mask=mask).last_hidden_state
        if mask is None:
            return frames.mean(1, dtype=torch.float32)
        real = torch.arange(frames.shape[1], device=frames.device) < (mask.sum(1, keepdim=True) - 400) // 320 + 1
        return (frames * real[..., None]).sum(1, dtype=torch.float32) / real.sum(1, keepdim=True)


class WhisperPeer(Peer):
    """transformers insists on 30 s. At its best, its layers are called directly on the clip's own frames."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__(model.encoder)
        self._features = WhisperFeatureExtractor()

    def prepare(self, clips: Clips) -> list[torch.Tensor]:
        return [self._features(list(clips), sampling_rate=RATE, padding="longest", return_tensors="pt").input_features]

    def encode(self, mels: torch.Tensor) -> torch.Tensor:
        """Padding is not masked, which spares the peer some work."""
        hidden = F.gelu(self.model.conv2(F.gelu(self.model.conv1(mels.to(self.model.dtype))))).mT.contiguous()
        hidden = hidden + self.model.embed_positions.weight[: hidden.shape[1]]
        for layer in self.model.layers:
            hidden = layer(hidden, None)
        return self.model.layer_norm(hidden).mean(1, dtype=torch.float32)


def load_peer(folder: str, device: str = "cpu", dtype: torch.dtype = torch.float32) -> Peer:
    kind = WhisperPeer if AutoConfig.from_pretrained(folder).model_type == "whisper" else Wav2Vec2Peer
    peer = kind(AutoModel.from_pretrained(folder, dtype=dtype).eval())
    peer.model.to(device)
    return peer
