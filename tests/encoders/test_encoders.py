import json
from unittest import mock

import numpy as np
import pytest
import soundfile
import torch
import transformers
from huggingface_hub.errors import RemoteEntryNotFoundError

from helpers import ARCHITECTURES, RATE, cosine, noise, tiny_checkpoint, write_files
from isogloss.audio.espeak import Voice, speak, speak_afresh
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.embedder import Embedder
from isogloss.encoders.families.loading import load_encoder
from isogloss.encoders.operators.attention import self_attention
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.operators.layers import large_linear
from isogloss.encoders.operators.packing import Packing
from isogloss.encoders.views import View, views_of
from isogloss.errors import IsoglossError

CPU, COMMIT = torch.device("cpu"), "0" * 40
POOLINGS = {"mean": np.mean, "max": np.max, "std": np.std}


def embedder(name, precision, poolings=("mean", "max", "std", "neurons"), layers=("all",)):
    checkpoint = find_checkpoint(str(name))
    return Embedder(checkpoint, views_of(checkpoint, layers, poolings), precision, CPU)


@torch.inference_mode()
def reference_states(model, clip):
    values = transformers.Wav2Vec2FeatureExtractor()(clip, sampling_rate=RATE, return_tensors="pt").input_values
    return [state[0].numpy() for state in model(values, output_hidden_states=True).hidden_states]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_layer_and_pooling_equals_transformers(architecture, tmp_path):
    model = transformers.AutoModel.from_pretrained(tiny_checkpoint(architecture, tmp_path)).eval()
    neurons = []
    for block in model.encoder.layers:
        block.feed_forward.output_dense.register_forward_pre_hook(lambda _, x: neurons.append(x[0][0]))
    clips = [noise(seconds, seed) for seed, seconds in enumerate([0.025, 1.3, 0.31, 1.3, 0.045, 7.01])]
    for clip, ours in zip(clips, embedder(tmp_path, "fp32").run(clips), strict=True):
        for layer, state in enumerate(reference_states(model, clip)):
            assert ours.frames == len(state)
            for name, pool in POOLINGS.items():
                np.testing.assert_allclose(ours.vectors[View(layer, name)], pool(state, axis=0), atol=2e-3)
        for layer, inside in enumerate(neurons[-3:], start=1):
            np.testing.assert_allclose(ours.vectors[View(layer, "neurons")], inside.mean(0), atol=2e-3)


@pytest.mark.parametrize("seconds", [0.025, 0.51, 30])
def test_whisper_equals_transformers_with_its_positions_cut_to_length(seconds):
    name, clip = "openai/whisper-tiny", noise(seconds)
    model = transformers.WhisperModel.from_pretrained(name).encoder.eval()
    extractor = transformers.WhisperFeatureExtractor.from_pretrained(name)
    features = extractor(clip, sampling_rate=RATE, padding="do_not_pad", return_tensors="pt").input_features
    features = features[..., : features.shape[-1] // 2 * 2]
    frames = model.config.max_source_positions = features.shape[-1] // 2
    model.embed_positions = torch.nn.Embedding.from_pretrained(model.embed_positions.weight[:frames])
    with torch.inference_mode():
        states = model(features, output_hidden_states=True).hidden_states
    _, ours = embedder(name, "fp32").run([noise(0.7, 1), clip[: frames * 320 + 159]])
    for layer, state in enumerate(states):
        assert cosine(ours.vectors[View(layer, "mean")], state[0].mean(0).numpy()) > 0.9999


@pytest.mark.slow
def test_default_precision_is_faithful_on_real_weights_and_speech(real_data):
    name = "facebook/wav2vec2-base-960h"
    files = sorted((real_data / "timit_nltk_sample").rglob("s[ix]*.wav"))[:16]
    speech = np.concatenate([soundfile.read(path, dtype="float32")[0] for path in files])
    lengths = [0.025, 30, 0.04, 0.1, 5, 0.3, 0.5, 1, 2.5]
    clips = [speech[9000 * n + 8000 :][: round(seconds * RATE)] for n, seconds in enumerate(lengths)]
    model = transformers.Wav2Vec2Model.from_pretrained(name).eval()
    for clip, ours in zip(clips, embedder(name, "auto", ("mean", "max")).run(clips), strict=True):
        for layer, state in enumerate(reference_states(model, clip)):
            assert cosine(ours.vectors[View(layer, "mean")], state.mean(0)) >= 0.999
            assert cosine(ours.vectors[View(layer, "max")], state.max(0)) >= 0.999


@pytest.mark.parametrize("precision", ["fp32", "bf16", "int8"])
@pytest.mark.parametrize("architecture", ["base", "xls-r"])
def test_a_vector_does_not_depend_on_its_batch(architecture, precision, tmp_path):
    model, clip = embedder(tiny_checkpoint(architecture, tmp_path), precision), noise(0.8)
    [alone] = model.run([clip])
    _, crowded, _ = model.run([100 * noise(3, 1), clip, np.zeros(400, np.float32)])
    for view, vector in alone.vectors.items():
        assert cosine(vector, crowded.vectors[view]) > (0.999999 if precision == "fp32" else 0.9995)


def test_layers_above_the_highest_asked_for_are_not_loaded(tiny_encoder):
    assert len(load_encoder(find_checkpoint(str(tiny_encoder)), 1, Compute(CPU, "fp32")).layers) == 1
    [low], [whole] = (embedder(tiny_encoder, "fp32", layers=layers).run([noise(1)]) for layers in ([1], ["all"]))
    np.testing.assert_array_equal(low.vectors[View(1, "mean")], whole.vectors[View(1, "mean")])


@pytest.mark.parametrize("size", [1, 40])
def test_narrow_attention_survives_scores_that_overflow(size):
    projected = (size * torch.randn(30, 48, generator=torch.Generator().manual_seed(0))).bfloat16()
    rough, exact = (
        self_attention(p, Packing([20, 10], CPU), 2, None, torch.empty(30, 16)) for p in (projected, projected.float())
    )
    torch.testing.assert_close(rough.float(), exact, atol=0.1 * size, rtol=0)


def test_a_pickle_that_holds_code_is_refused(tiny_encoder, tmp_path):
    class Payload:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / "config.json").write_bytes((tiny_encoder / "config.json").read_bytes())
    torch.save({"weight": Payload()}, tmp_path / "pytorch_model.bin")
    with pytest.raises(IsoglossError, match=r"more than tensors.*--encoder"):
        embedder(tmp_path, "fp32").run([noise(1)])
    assert not (tmp_path / "ran").exists()


def test_a_batch_that_exhausts_memory_is_halved(tiny_encoder, monkeypatch):
    model, clips, sizes = embedder(tiny_encoder, "fp32"), [noise(0.5, seed) for seed in range(7)], []
    expected, process = model.run(clips), model.process

    def within_memory(encoder, batch):
        sizes.append(len(batch))
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return process(encoder, batch)

    monkeypatch.setattr(model, "process", within_memory)
    for ours, theirs in zip(model.run(clips), expected, strict=True):
        np.testing.assert_allclose(ours.vectors[View(3, "max")], theirs.vectors[View(3, "max")], atol=1e-4)
    assert sizes[0] == 7
    sizes.clear()
    model.run(clips)
    assert max(sizes) <= 2


def test_int8_products_are_close_whatever_a_rows_scale():
    generator = torch.Generator().manual_seed(0)
    weight, rows = torch.randn(24, 70, generator=generator), torch.randn(5, 70, generator=generator)
    rows *= torch.tensor([0, 1e-4, 1, 1e4, 1])[:, None]
    rows[4] = -rows[4].abs()
    errors = large_linear(weight, torch.zeros(24), Compute(CPU, "int8"))(rows).float() - rows @ weight.T
    assert (errors.norm(dim=1) <= 0.03 * (rows @ weight.T).norm(dim=1)).all()


@pytest.fixture
def cached_weights(tmp_path, monkeypatch):
    """The snapshot of `some/model` in an offline cache, as another program left it."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    write_files(tmp_path / "models--some--model/refs", {"main": COMMIT})
    files = {"config.json": '{"model_type": "wav2vec2", "num_hidden_layers": 1}', "model.safetensors": ""}
    return write_files(tmp_path / "models--some--model/snapshots" / COMMIT, files)


def list_in_cache(snapshot, *names):
    listing = {"format_version": 1, "files": {name: {"size": 1, "blob_id": COMMIT} for name in names}}
    write_files(snapshot.parents[1] / "trees", {f"{COMMIT}.json": json.dumps(listing)})


def test_files_that_another_program_left_out_of_the_cache_are_fetched(cached_weights, monkeypatch):
    def download(_repository, name, revision):
        if name == "preprocessor_config.json":
            raise RemoteEntryNotFoundError("404", response=mock.MagicMock())
        (cached_weights / name).write_text('{"feature_extractor": {"do_normalize": false}}')

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    assert find_checkpoint(str(cached_weights)).normalises_waveform
    assert not find_checkpoint("some/model").normalises_waveform


@pytest.mark.parametrize("known", ["nothing", "that the hub has it", "a later choice"])
def test_offline_a_file_that_is_not_cached_is_not_taken_for_absent(cached_weights, known):
    if known == "that the hub has it":
        list_in_cache(cached_weights, "preprocessor_config.json")
    if known == "a later choice":
        write_files(cached_weights, {"processor_config.json": "{}"})
    with pytest.raises(IsoglossError, match=r"but not its preprocessor_config\.json"):
        _ = find_checkpoint("some/model").normalises_waveform


@pytest.mark.parametrize("record", ["a list of files", "the hub's denials"])
def test_offline_a_file_that_is_known_to_be_absent_gives_the_default(cached_weights, record):
    if record == "a list of files":
        list_in_cache(cached_weights, "config.json", "model.safetensors")
    else:
        denied = dict.fromkeys(["preprocessor_config.json", "processor_config.json"], "")
        write_files(cached_weights.parents[1] / ".no_exist" / COMMIT, denied)
    assert find_checkpoint("some/model").normalises_waveform


def test_offline_speechbrains_usual_architecture_does_not_replace_an_uncached_config(cached_weights):
    for path in list(cached_weights.iterdir()):
        path.unlink()
    write_files(cached_weights, {"wav2vec2.ckpt": "", "model.ckpt": ""})
    with pytest.raises(IsoglossError, match=r"but not its config\.json"):
        find_checkpoint("some/model")
    list_in_cache(cached_weights, "wav2vec2.ckpt", "model.ckpt")
    assert find_checkpoint("some/model").depth == 24


def test_the_trials_speech_does_not_depend_on_what_was_said_before():
    first = speak_afresh({"en-us+f3": "Seven children."})
    speak("Something else.", Voice("de+m2"))
    assert first.std() > 0.01
    np.testing.assert_array_equal(speak_afresh({"en-us+f3": "Seven children."}), first)
