"""Encoding speed beside the usual transformers script and OpenVINO, on the XLS-R-300M architecture.

The weights are random, which does not change the work. Loading and compiling are left out for everyone.
Exits with 1 if a target is missed.
"""

import argparse
import itertools
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import openvino
import torch
from transformers import Wav2Vec2Config, Wav2Vec2FeatureExtractor, Wav2Vec2Model

from isogloss.data.audio import SAMPLE_RATE
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.embedder import Embedder
from isogloss.encoders.views import View
from timing import machine, race, verdict

type Clips = Sequence[np.ndarray]

XLS_R = Wav2Vec2Config(
    hidden_size=1024,
    num_hidden_layers=24,
    num_attention_heads=16,
    intermediate_size=4096,
    feat_extract_norm="layer",
    do_stable_layer_norm=True,
    conv_bias=True,
)
# The shortest and longest clip, the batch sizes that OpenVINO may choose from, and the target against the script.
CASES = {"5 s": (5, 5, (1, 2), 4), "0.5 s, varied": (0.25, 0.75, (8, 16), 8)}
_prepare = partial(Wav2Vec2FeatureExtractor(return_attention_mask=True), sampling_rate=SAMPLE_RATE, padding=True)


@torch.inference_mode()
def usual_script(model: Wav2Vec2Model, clips: Clips) -> list[np.ndarray]:
    outputs = (model(**_prepare(clip, return_tensors="pt"), output_hidden_states=True) for clip in clips)
    return [output.hidden_states[-1][0].mean(0).numpy() for output in outputs]


def compile_openvino(model: Wav2Vec2Model) -> openvino.CompiledModel:
    class Masked(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, values: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            return self.model(values, attention_mask=mask).last_hidden_state

    example = _prepare([np.ones(8000, np.float32), np.ones(9000, np.float32)], return_tensors="pt")
    converted = openvino.convert_model(Masked(), example_input=tuple(example.values()), input=[(-1, -1)] * 2)
    core = openvino.Core()
    precision = "bf16" if "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"
    print(f"OpenVINO runs in {precision}")
    return core.compile_model(
        converted, "CPU", {"PERFORMANCE_HINT": "THROUGHPUT", "INFERENCE_PRECISION_HINT": precision}
    )


def with_openvino(queue: openvino.AsyncInferQueue, size: int, clips: Clips) -> None:
    """Batches of like lengths, one stream a core."""
    for batch in itertools.batched(sorted(clips, key=len, reverse=True), size):
        queue.start_async(list(_prepare(list(batch), return_tensors="np").values()))
    queue.wait_all()


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=40, help="of audio in each round")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print(machine())
    torch.manual_seed(0)
    model, generator, met = Wav2Vec2Model(XLS_R).eval(), np.random.default_rng(0), []
    queue, view = openvino.AsyncInferQueue(compile_openvino(model)), View(XLS_R.num_hidden_layers, "mean")
    with tempfile.TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        embedder = Embedder(find_checkpoint(folder), [view], "auto", torch.device("cpu"))
        for case, (shortest, longest, sizes, target) in CASES.items():
            lengths = generator.uniform(shortest, longest, round(2 * options.seconds / (shortest + longest)))
            clips = [generator.normal(0, 0.1, round(length * SAMPLE_RATE)).astype(np.float32) for length in lengths]
            ways: dict[str, Callable[[Clips], object]] = {
                "script": partial(usual_script, model),
                "isogloss": embedder.run,
            }
            ways |= {f"OpenVINO, batches of {size}": partial(with_openvino, queue, size) for size in sizes}
            for way in ways.values():
                way(clips[:2])
            seconds = race({name: partial(way, clips) for name, way in ways.items()}, options.rounds)
            print(f"\n{case}, isogloss in {embedder.precision_for(len(clips[0]))}; audio seconds per second:")
            print(*(f"  {name}: {lengths.sum() / taken:.1f}" for name, taken in seconds.items()), sep="\n")
            ours, script = seconds.pop("isogloss"), seconds.pop("script")
            pairs = zip(embedder.run(clips[:2]), usual_script(model, clips[:2]), strict=True)
            cosine = min(a.vectors[view] @ b / np.linalg.norm(a.vectors[view]) / np.linalg.norm(b) for a, b in pairs)
            met.append(verdict("times the script", script / ours, target))
            met.append(verdict("times OpenVINO's best", min(seconds.values()) / ours, 1))
            met.append(verdict("cosine with the script", cosine, 0.999))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
