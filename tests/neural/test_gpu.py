"""The CUDA paths against the CPU's. Without a GPU, only the kernels are tested, in Triton's interpreter."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from helpers import ARCHITECTURES, command, cosine, isogloss, noise, results, tiny_checkpoint, write_audio, write_files
from isogloss.data.arks import read_ark
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.embedder import Embedder
from isogloss.encoders.operators import vetting
from isogloss.encoders.operators.attention import flash_attention, self_attention
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.operators.packing import Packing
from isogloss.encoders.views import views_of

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def no_kernel_gives_way():
    """Torch would stand in for a faulty one, and the results would be right."""
    yield
    assert not vetting.declined


def embedder(name, precision, device):
    checkpoint = find_checkpoint(str(name))
    return Embedder(checkpoint, views_of(checkpoint, ["all"], ("mean", "max", "std", "neurons")), precision, device)


def lowest_cosine(first, second):
    pairs = [
        (one.vectors[view], other.vectors[view])
        for one, other in zip(first, second, strict=True)
        for view in one.vectors
    ]
    return np.min([cosine(ours, theirs) if theirs.any() else 1 - ours.any() for ours, theirs in pairs])


@pytest.mark.skipif(torch.cuda.is_available(), reason="the other tests run the kernels themselves")
@pytest.mark.parametrize("architecture", ["base", "xls-r"])
def test_the_kernels_equal_torchs_operators(architecture, tmp_path, monkeypatch):
    pytest.importorskip("triton")
    clips = [noise(seconds, seed) for seed, seconds in enumerate([0.025, 2.7, 0.31])]
    expected = embedder(tiny_checkpoint(architecture, tmp_path), "fp32", CPU).run(clips[::-1])[::-1]
    monkeypatch.setattr(Compute, "fused", property(lambda compute: compute.precision == "fp16"))
    monkeypatch.setattr(Compute, "uses_onednn", lambda _: False)
    assert lowest_cosine(embedder(tmp_path, "fp16", CPU).run(clips), expected) > 0.9999


@pytest.mark.parametrize("fault", ["fails", "differs"])
def test_torch_stands_in_for_every_faulty_kernel(fault, tiny_encoder, monkeypatch):
    kernels = pytest.importorskip("isogloss.encoders.operators.kernels")

    def zeros(rows, width):
        return rows.new_zeros(len(rows), width) if fault == "differs" else 1 / 0

    stand_ins = {
        "normalise": lambda rows, *_, **__: (zeros(rows, rows.shape[1]),) * 2,
        "attend": lambda rows, *_: zeros(rows, rows.shape[1] // 3),
        "pool": lambda rows, packing, *_: [zeros(rows[: len(packing.lengths)], rows.shape[1])] * 3,
        "convolve_groups": lambda rows, *_: zeros(rows, rows.shape[1]),
    }
    clips = [noise(0.31), noise(1.3, 1)]
    expected = embedder(tiny_encoder, "fp32", CPU).run(clips)
    with monkeypatch.context() as patch:
        for name, stand_in in stand_ins.items():
            patch.setattr(kernels, name, stand_in)
        patch.setattr(vetting, "declined", set())
        patch.setattr(vetting, "_passed", set())
        patch.setattr(Compute, "fused", property(lambda compute: compute.precision == "fp16"))
        patch.setattr(Compute, "uses_onednn", lambda _: False)
        assert lowest_cosine(embedder(tiny_encoder, "fp16", CPU).run(clips), expected) > 0.9999
        assert vetting.declined == stand_ins.keys()


def test_this_torch_takes_flash_attention_by_name_forwards_and_backwards():
    """The operator is private, so a new torch may change it. Tensors without data need no GPU."""
    projected = torch.empty(500, 3 * 128, device="meta", dtype=torch.bfloat16, requires_grad=True)
    mixed = flash_attention(projected, Packing([200, 300], projected.device), 2)
    mixed.sum().backward()
    assert (mixed.shape, projected.grad.shape) == ((500, 128), projected.shape)


@pytest.mark.slow
def test_the_kernels_fit_the_shared_memory_of_each_kind_of_card():
    pytest.importorskip("triton")
    script, environment = Path(__file__).with_name("compile_kernels.py"), os.environ | {"TRITON_INTERPRET": "0"}
    compiled = list(map(str.split, command(sys.executable, script, env=environment).stdout.splitlines()))
    assert {name for name, _, _ in compiled} == {"_normalise", "_attend", "_pool", "_convolve_groups"}
    for name, capability, shared in compiled:
        assert int(shared) <= {"80": 163, "86": 99, "89": 99, "90": 227, "120": 99}[capability] << 10, name


@pytest.mark.parametrize("architecture", [*ARCHITECTURES, "whisper-tiny"])
def test_every_precision_agrees_with_the_cpu(gpu, architecture, tmp_path, monkeypatch):
    name = tiny_checkpoint(architecture, tmp_path) if architecture in ARCHITECTURES else architecture
    clips = [noise(seconds, seed) for seed, seconds in enumerate([0.025, 1.3, 0.31, 1.3, 0.1, 7.01, *[30] * 6])]
    expected = embedder(name, "fp32", CPU).run(clips)
    for precision, least in {"fp32": 0.9999, "auto": 0.999, "bf16": 0.98}.items():
        model = embedder(name, precision, gpu)
        assert lowest_cosine(model.run(clips), expected) > least, precision
        assert lowest_cosine(model.run(clips[:5]), expected[:5]) > least, precision
    monkeypatch.setattr(Compute, "fused", False)
    assert lowest_cosine(embedder(name, "fp16", gpu).run(clips), expected) > 0.999


@pytest.mark.parametrize("width", [768, 1024, 1280, 1920])
def test_the_kernels_take_the_widths_of_real_models(gpu, width, tmp_path):
    sizes = {"hidden_size": width, "num_attention_heads": 12 if width == 768 else 16, "num_hidden_layers": 1}
    stable = {} if width == 768 else {"feat_extract_norm": "layer", "do_stable_layer_norm": True}
    transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**sizes, **stable)).save_pretrained(tmp_path)
    clips = [noise(seconds, seed) for seed, seconds in enumerate([0.025, 0.31, 1.3, 7.01])]
    expected = embedder(tmp_path, "fp32", CPU).run(clips)
    for precision, least in {"fp16": 0.9999, "bf16": 0.999}.items():
        model = embedder(tmp_path, precision, gpu)
        assert lowest_cosine(model.run(clips) + model.run(clips[:3]), expected + expected[:3]) > least, precision


def test_a_machine_without_a_c_compiler_still_encodes(gpu, tiny_encoder, tmp_path):
    audio = write_audio(tmp_path / "a.wav", noise(3))
    data, found = write_files(tmp_path / "data", {"wav.scp": f"a {audio}\n"}), []
    for gpus, precision in (1, "bf16"), (0, "fp32"):
        options = "--encoder", tiny_encoder, "--layers", "last", "--pooling", "mean", "--precision", precision
        out, environment = tmp_path / precision, os.environ | {"CC": str(tmp_path / "cc")}
        done = isogloss("embed", data, out, *options, "--ngpu", gpus, env=environment)
        assert ("lacks gcc or clang" in done.stderr) == gpus
        found += [vector for _, vector in read_ark(out / "layer3_mean.ark")]
    assert cosine(*found) > 0.999


def test_attention_in_training_keeps_clear_of_cudnn(gpu):
    projected = torch.randn(500, 3 * 128, device=gpu, dtype=torch.bfloat16, requires_grad=True)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        self_attention(projected, Packing([200, 300], gpu), 2, None, projected[:, :128]).sum().backward()
    operators = {event.name for event in profile.events() if "attention" in event.name}
    assert operators == {"aten::_flash_attention_forward", "aten::_flash_attention_backward"}


def test_a_batch_that_overflows_fp16_is_redone_in_fp32(device, tmp_path, monkeypatch):
    weights = load_file(path := tiny_checkpoint("xls-r", tmp_path) / "model.safetensors")
    weights["encoder.layers.1.feed_forward.output_dense.weight"] *= 2e5
    save_file(weights, path)
    model, clips = embedder(tmp_path, "fp16", device), [noise(1)]
    monkeypatch.setattr(Compute, "uses_onednn", lambda _: False)
    assert lowest_cosine(model.run(clips), embedder(tmp_path, "fp32", CPU).run(clips)) > 0.9999


def test_a_card_with_little_memory_gets_smaller_batches(gpu):
    model, clips = embedder("whisper-tiny", "auto", gpu), [noise(5, seed) for seed in range(200)]
    expected, failures = model.run(clips), torch.cuda.memory_stats()["num_ooms"]
    torch.cuda.empty_cache()
    idle, total = torch.cuda.memory_reserved(), torch.cuda.get_device_properties(gpu).total_memory
    torch.cuda.set_per_process_memory_fraction((idle + 150e6) / total)
    try:
        assert lowest_cosine(model.run(clips), expected) > 0.9999
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures


@pytest.mark.slow
def test_any_number_of_jobs_gives_one_result(gpu, tiny_encoder, tmp_path):
    for number in range(12):
        write_audio(tmp_path / "corpus" / f"v{number % 2}" / f"s{number}" / "a.wav", noise(170, number))
    write_files(tmp_path / "corpus/v0/s0", {"b.wav": "not audio"})
    words = "run", "--recipe", "custom", "--corpus", tmp_path / "corpus", "--encoder", tiny_encoder, "--stop-stage", 2
    found = []
    for jobs, gpus in (1, 1), (2, 1), (1, 0):
        isogloss(*words, "--nj", jobs, "--ngpu", gpus, "--workdir", work := tmp_path / f"{jobs}{gpus}")
        found.append(np.array([vector for _, vector in read_ark(work / "dump/embed/layer3_max.ark")]))
    np.testing.assert_array_equal(found[0], found[1])
    assert min(map(cosine, found[0], found[2], strict=False)) > 0.999


@pytest.mark.slow
def test_the_demo_trains_every_network(gpu, small_demo, tmp_path):
    systems = "did.systems=mfcc,z1,ubnf,encoder,phonotactic", "bottleneck.components=8", "bottleneck.epochs=2"
    more = (word for setting in (*systems, "bottleneck.steps=20") for word in ("--set", setting))
    isogloss("run", *small_demo, *more, "--workdir", tmp_path, "--ngpu", 1)
    assert not [log for log in tmp_path.glob("exp/log/*") if "slower operators" in log.read_text()]
    assert results(tmp_path).keys() >= {"landscape", "mismatch", "probe", "did"}
    audio = next(tmp_path.glob("downloads/wav/*.wav"))
    for model in ("landscape", "did/rich/z1", "did/rich/ubnf"):
        ours, theirs = (isogloss("identify", "--ngpu", n, tmp_path / "exp" / model / "model", audio) for n in (1, 0))
        assert float(ours.stdout.split()[-1]) == pytest.approx(float(theirs.stdout.split()[-1]), abs=0.05)
