"""Other ways to run an encoder, each with the settings that suit it."""

import itertools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import openvino
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import Wav2Vec2FeatureExtractor, Wav2Vec2Model, WhisperFeatureExtractor
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from isogloss.data.audio import SAMPLE_RATE
from isogloss.encoders.ops import has_native_bf16
from isogloss.machine import core_count

type Clips = Sequence[np.ndarray]
type Way = Callable[[Clips], list[np.ndarray]]
"""To each clip's mean of the top layer."""

NARROW = torch.bfloat16 if has_native_bf16(torch.device("cpu")) else torch.float32
_prepare = partial(Wav2Vec2FeatureExtractor(return_attention_mask=True), sampling_rate=SAMPLE_RATE, padding=True)


def batched(encode: Way, size: int, streams: int = 1) -> Way:
    """Batches of like lengths."""

    def way(clips: Clips) -> list[np.ndarray]:
        order = sorted(range(len(clips)), key=lambda index: -len(clips[index]))
        batches = ([clips[index] for index in batch] for batch in itertools.batched(order, size))
        with ThreadPoolExecutor(streams) as pool:
            found = dict(zip(order, itertools.chain(*(pool.map if streams > 1 else map)(encode, batches)), strict=True))
        return [found[index] for index in range(len(clips))]

    return way


class Wav2Vec2Peers:
    def __init__(self, model: Wav2Vec2Model, folder: Path) -> None:
        # isogloss's top layer, like transformers' last hidden state, comes before this norm.
        model.encoder.layer_norm = torch.nn.Identity()
        self._model, self._narrow = model, model if torch.float32 == NARROW else deepcopy(model).to(NARROW)
        example = tuple(_prepare([np.ones(8000, np.float32), np.ones(9000, np.float32)], return_tensors="pt").values())
        axes = {name: {0: "clips", 1: "samples"} for name in ("values", "mask")}
        exported, quantised = folder / "model.onnx", folder / "int8.onnx"
        torch.onnx.export(
            _Masked(model).eval(), example, exported, input_names=list(axes), dynamic_axes=axes, dynamo=False
        )
        saturates = not torch.cpu._is_vnni_supported()
        quantize_dynamic(exported, quantised, ["MatMul"], True, reduce_range=saturates, weight_type=QuantType.QInt8)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(quantised, options)
        hints = {
            "PERFORMANCE_HINT": "THROUGHPUT",
            "NUM_STREAMS": str(core_count()),
            "INFERENCE_PRECISION_HINT": "f32" if torch.float32 == NARROW else "bf16",
        }
        self._compiled = openvino.Core().compile_model(exported, "CPU", hints)

    def ways(self, size: int) -> dict[str, Way]:
        """The runtimes get one stream a core."""
        return {
            "transformers, one clip at a time": batched(partial(self._by_torch, self._model), 1),
            "transformers, batched": batched(partial(self._by_torch, self._narrow), size * core_count()),
            "OpenVINO": batched(partial(self._by_runtime, self._by_openvino), size, core_count()),
            "ONNX Runtime int8": batched(
                partial(self._by_runtime, partial(self._session.run, None)), size, core_count()
            ),
        }

    @torch.inference_mode()
    def _by_torch(self, model: Wav2Vec2Model, clips: Clips) -> list[np.ndarray]:
        values, mask = _prepare(list(clips), return_tensors="pt").values()
        return self._means(model(values.to(model.dtype), attention_mask=mask).last_hidden_state.float().numpy(), clips)

    def _by_openvino(self, inputs: dict[str, np.ndarray]) -> Sequence[np.ndarray]:
        return self._compiled.create_infer_request().infer(inputs).to_tuple()

    def _by_runtime(
        self, run: Callable[[dict[str, np.ndarray]], Sequence[np.ndarray]], clips: Clips
    ) -> list[np.ndarray]:
        inputs = _prepare(list(clips), return_tensors="np").values()
        return self._means(run(dict(zip(("values", "mask"), inputs, strict=True)))[0], clips)

    def _means(self, frames: np.ndarray, clips: Clips) -> list[np.ndarray]:
        return [own[: (len(clip) - 400) // 320 + 1].mean(0) for own, clip in zip(frames, clips, strict=True)]


class _Masked(torch.nn.Module):
    def __init__(self, model: Wav2Vec2Model) -> None:
        super().__init__()
        self.model = model

    def forward(self, values: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.model(values, attention_mask=mask).last_hidden_state


class WhisperPeers:
    """transformers insists on 30 s. At its best, its layers are called directly on the clip's own frames."""

    def __init__(self, encoder: WhisperEncoder) -> None:
        self._encoder, self._features = encoder, WhisperFeatureExtractor()
        self._narrow = encoder if torch.float32 == NARROW else deepcopy(encoder).to(NARROW)

    def ways(self, size: int) -> dict[str, Way]:
        return {
            "transformers, one clip at a time": batched(partial(self._encode, self._encoder), 1),
            "transformers, batched": batched(partial(self._encode, self._narrow), size * core_count()),
        }

    @torch.inference_mode()
    def _encode(self, encoder: WhisperEncoder, clips: Clips) -> list[np.ndarray]:
        """Padding is not masked, which spares the peer some work."""
        mels = self._features(list(clips), sampling_rate=SAMPLE_RATE, padding="longest", return_tensors="pt")
        hidden = torch.nn.functional.gelu(encoder.conv1(mels.input_features.to(encoder.dtype)))
        hidden = torch.nn.functional.gelu(encoder.conv2(hidden)).mT
        hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
        for layer in encoder.layers:
            hidden = layer(hidden, None)
        return list(encoder.layer_norm(hidden).float().mean(1).numpy())
