"""A wav2vec2 model exported to ONNX Runtime and OpenVINO, each with one stream a core."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import openvino
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from encoder_peers import Clips, Wav2Vec2Peer, Way
from isogloss.runtime.machine import core_count


def runtimes(peer: Wav2Vec2Peer, narrow: torch.dtype, folder: Path) -> dict[str, Way]:
    example = tuple(peer.prepare([np.ones(8000, np.float32), np.ones(9000, np.float32)]))
    axes = {name: {0: "clips", 1: "samples"} for name in ("values", "mask")}
    exported, quantised = folder / "model.onnx", folder / "int8.onnx"
    torch.onnx.export(_Pooling(peer).eval(), example, exported, input_names=list(axes), dynamic_axes=axes, dynamo=False)
    saturates = not torch.cpu._is_vnni_supported()
    quantize_dynamic(exported, quantised, ["MatMul"], True, reduce_range=saturates, weight_type=QuantType.QInt8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(quantised, options)
    hints = {"NUM_STREAMS": str(core_count()), "INFERENCE_PRECISION_HINT": "f32" if narrow == torch.float32 else "bf16"}
    compiled = openvino.Core().compile_model(exported, "CPU", hints)

    def by_openvino(inputs: dict[str, np.ndarray]) -> np.ndarray:
        """Only asynchronous requests are shared among the streams."""
        (request := compiled.create_infer_request()).start_async(inputs)
        request.wait()
        return request.get_output_tensor().data.copy()

    def way(run: Callable[[dict[str, np.ndarray]], np.ndarray], clips: Clips) -> list[np.ndarray]:
        values, *mask = (tensor.numpy() for tensor in peer.prepare(clips))
        return list(run({"values": values, "mask": mask[0] if mask else np.ones_like(values, np.int32)}))

    return {
        "OpenVINO": functools.partial(way, by_openvino),
        "ONNX Runtime int8": functools.partial(way, lambda inputs: session.run(None, inputs)[0]),
    }


class _Pooling(torch.nn.Module):
    def __init__(self, peer: Wav2Vec2Peer) -> None:
        super().__init__()
        self.model, self.forward = peer.model, peer.encode
