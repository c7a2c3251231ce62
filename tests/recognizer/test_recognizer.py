import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file

from helpers import ARCHITECTURES, RATE, noise, table, tiny_checkpoint, write_audio
from isogloss.audio.segments import AudioSegment
from isogloss.audio.utterances import load_utterances
from isogloss.data.datadir import DataDir
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.operators.packing import Packing
from isogloss.errors import IsoglossError
from isogloss.pipeline.settings import all_settings
from isogloss.recognizer import network
from isogloss.recognizer.cache import FrameRunner
from isogloss.recognizer.decoding import Decoding, TokenRunner, marks_of
from isogloss.recognizer.head import Head
from isogloss.recognizer.model import load_model
from isogloss.recognizer.tuning import Tuning
from isogloss.recognizer.units import Units
from isogloss.runtime.jobs import Hardware, Job
from isogloss.settings.conf import Conf

CPU = torch.device("cpu")
# Each "phone" is a tone of 0.1 s, with silence after it.
TONES = {"a": 300, "ʈʰ": 1000, "iː": 2500}


def speak(phones):
    time = np.arange(RATE // 10) / RATE
    parts = [np.pad(0.3 * np.sin(2 * np.pi * TONES[phone] * time), (0, 960)) for phone in phones]
    return np.concatenate(parts) + 0.01 * noise(0.16 * len(phones))


def settings(encoder, **changes):
    quick = {"encoder": str(encoder), "epochs": 8, "speeds": [1.0], "head_width": 32, "head_learning_rate": 0.01}
    return all_settings(Conf()).recognizer.model_copy(
        update=quick | {"trained_layers": 1, "average": 2, "precision": "fp32"} | changes
    )


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    folder, generator = tmp_path_factory.mktemp("sets"), np.random.default_rng(0)
    for name, count in {"train": 40, "dev": 4}.items():
        phones = {f"{name}{n}": generator.choice(list(TONES), generator.integers(1, 26)) for n in range(count)}
        tables = {
            "wav.scp": {u: str(write_audio(folder / f"{u}.wav", speak(own))) for u, own in phones.items()},
            "utt2dur": {u: f"{0.16 * len(own):.2f}" for u, own in phones.items()},
            "phones": {u: " ".join(["a"] * 500 if u == "train0" else own) for u, own in phones.items()},
        }
        DataDir(tables).write(folder / name)
    return folder


def train(sets, chosen, folder, processes=1, gpus=0):
    tuning = Tuning(load_utterances(sets / "train"), load_utterances(sets / "dev"), chosen, folder / "scratch")
    tuning.cache_frames(Job(gpus=gpus))
    tuning.train(folder, 0, Hardware(gpus, cpu_processes=processes))
    return folder / "model"


def decode(model, path, seconds, scratch, window=10, gpus=0):
    chosen = all_settings(Conf([f"recognize.window_seconds={window}", "recognize.precision=fp32"])).recognize
    decoding = Decoding([AudioSegment(path, 0, seconds)], load_model(str(model)), chosen, scratch)
    decoding.compute(Job(gpus=gpus))
    [marks] = decoding.marks(out := Path(tempfile.mkdtemp(dir=scratch)), out).values()
    return marks


@pytest.fixture(scope="module")
def trained(sets, tiny_encoder, tmp_path_factory):
    return train(sets, settings(tiny_encoder), tmp_path_factory.mktemp("trained"))


@pytest.mark.slow
def test_two_processes_train_a_model_that_decodes_long_audio_with_times_and_geminates(sets, tmp_path):
    chosen = settings("whisper-tiny", frozen_layers=2, trained_layers=0, epochs=12, batch_size=1, time_mask=0)
    trained = train(sets, chosen, tmp_path, processes=2)
    phones = np.random.default_rng(1).choice(list(TONES), 250).tolist()
    marks = decode(trained, write_audio(tmp_path / "long.wav", speak(phones)), 40, tmp_path, window=3)
    assert [mark.token for mark in marks] == phones
    np.testing.assert_allclose([mark.start for mark in marks], 0.16 * np.arange(250) + 0.03, atol=0.11)


@pytest.mark.parametrize("trained_layers", [0, 2])
def test_a_gpu_trains_a_model_that_either_device_decodes(gpu, trained_layers, sets, tmp_path):
    changes = {"frozen_layers": 2, "trained_layers": trained_layers, "epochs": 12, "batch_size": 2, "time_mask": 0}
    trained = train(sets, settings("whisper-tiny", precision="auto", **changes), tmp_path, gpus=1)
    phones = np.random.default_rng(1).choice(list(TONES), 100).tolist()
    audio = write_audio(tmp_path / "long.wav", speak(phones))
    for gpus in 0, 1:
        marks = decode(trained, audio, 16, tmp_path / f"on{gpus}", window=3, gpus=gpus)
        assert [mark.token for mark in marks] == phones


def test_an_utterance_too_short_for_its_labels_is_listed(trained):
    assert table(trained.parent / "dropped")["train0"].endswith("where CTC needs 999")


def test_only_the_chosen_layer_is_tuned(trained, tiny_encoder):
    tuned, base = (load_file(folder / "model.safetensors") for folder in (trained, tiny_encoder))
    assert {name[:16] for name in tuned if not name.startswith("head.")} == {"encoder.layers.1"}
    assert all(not torch.equal(tuned[name], base[name]) for name in tuned.keys() & base.keys())


def test_interrupted_training_resumes_to_the_same_model(trained, sets, tiny_encoder, tmp_path, monkeypatch):
    forward, calls = network.Network.forward, []

    def counted(self, **batch):
        calls.append(1)
        return 1 / 0 if len(calls) == 50 else forward(self, **batch)

    monkeypatch.setattr(network.Network, "forward", counted)
    with pytest.raises(ZeroDivisionError):
        train(sets, settings(tiny_encoder), tmp_path)
    (tmp_path / "scratch" / "epochs" / "checkpoint.pth").write_bytes(b"half written")
    resumed = load_file(train(sets, settings(tiny_encoder), tmp_path) / "model.safetensors")
    assert len(calls) < 100
    torch.testing.assert_close(resumed, load_file(trained / "model.safetensors"))


def test_collapse_to_blanks_fails(sets, tiny_encoder, tmp_path, monkeypatch):
    forward = Head.forward
    monkeypatch.setattr(Head, "forward", lambda *arguments: forward(*arguments) + torch.tensor([500, 0, 0, 0]))
    with pytest.raises(IsoglossError, match="collapsed to blanks"):
        train(sets, settings(tiny_encoder, epochs=3), tmp_path)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("architecture", ["base", "xls-r", "wavlm"])
def test_gradients_equal_transformers(architecture, precision, device, tmp_path):
    checkpoint, clip = find_checkpoint(str(tiny_checkpoint(architecture, tmp_path))), noise(1)
    theirs = transformers.AutoModel.from_pretrained(tmp_path).eval()
    ours = network.Network(checkpoint, range(1, 3), [()] * 4, settings(tmp_path), Compute(device, precision)).eval()
    values = transformers.Wav2Vec2FeatureExtractor()(clip, sampling_rate=RATE, return_tensors="pt").input_values
    top = theirs(values, output_hidden_states=True).hidden_states[3][0].to(device)
    ours.head(top, Packing([49], device)).square().sum().backward()
    [frames] = FrameRunner(checkpoint, 1, "fp32", CPU).run([clip])
    ours.scores(torch.from_numpy(frames).to(device), [49]).square().sum().backward()
    for name, parameter in ours.under_saved_names(dict(ours.tuned.named_parameters("tuned"))).items():
        expected = theirs.get_parameter(name).grad.to(device)
        assert (parameter.grad - expected).norm() < (0.01 if precision == "fp32" else 0.2) * expected.norm(), name


@pytest.mark.parametrize("architecture", ["base", "xls-r"])
def test_a_ready_ctc_model_decodes_as_transformers_does(architecture, tmp_path):
    torch.manual_seed(0)
    vocabulary = {"a": 0, "ʈʰ": 1, "|": 2, "<unk>": 3, "[PAD]": 4, "i": 5}
    config = transformers.Wav2Vec2Config(**ARCHITECTURES[architecture][1], vocab_size=6, pad_token_id=4)
    model = transformers.Wav2Vec2ForCTC(config).eval()
    for parameter in model.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    model.save_pretrained(tmp_path)
    (tmp_path / "vocab.json").write_text(json.dumps(vocabulary))
    values = transformers.Wav2Vec2FeatureExtractor()(noise(3), sampling_rate=RATE, return_tensors="pt").input_values
    expected = [list(vocabulary)[n] for n in model(values).logits[0].argmax(1).unique_consecutive() if n in (0, 1, 5)]
    marks = decode(tmp_path, write_audio(tmp_path / "a.wav", noise(3), subtype="FLOAT"), 3, tmp_path)
    assert [mark.token for mark in marks] == expected != []


def test_the_head_does_not_see_across_clips():
    head, frames = Head(8, 6, 3).eval(), torch.randn(9, 8)
    torch.testing.assert_close(
        head(frames, Packing([4, 1, 4], CPU)),
        torch.cat([head(c, Packing([len(c)], CPU)) for c in frames.split([4, 1, 4])]),
    )


def test_sentencepiece_units_keep_phones_whole():
    sentences = {str(n): ("ʈʰ", "a", "iː", "ʈʰ", "a")[n % 3 :] for n in range(30)}
    units = Units(sentences, 5)
    assert ("ʈʰ", "a") in units.tokens
    for phones in sentences.values():
        best = [token for unit in units.encode(phones) for token in (unit, unit, 0)]
        assert tuple(mark.token for mark in marks_of(best, units.tokens, 9)) == phones


def test_decoding_does_not_depend_on_the_batch(trained):
    runner = TokenRunner(load_model(str(trained)), "fp32", CPU)
    clips = [speak(phones).astype(np.float32) for phones in (["a"], ["iː", "a", "ʈʰ"] * 4, ["ʈʰ", "ʈʰ"])]
    for clip, together in zip(clips, runner.run(clips), strict=True):
        assert np.array_equal(runner.run([clip])[0], together)


def test_time_masking_takes_a_clip_shorter_than_its_mask(tiny_encoder):
    chosen = settings(tiny_encoder, time_mask=0.9)
    model = network.Network(find_checkpoint(str(tiny_encoder)), range(2, 3), [()] * 4, chosen, Compute(CPU, "fp32"))
    assert model.train()(frames=torch.randn(2, 32), lengths=[2], targets=[[1]])[0].isfinite()


def test_kept_posteriors_are_not_decoded_again(trained, tmp_path, caplog):
    caplog.set_level("INFO", "isogloss")
    model, chosen = load_model(str(trained)), all_settings(Conf(["recognize.precision=fp32"])).recognize
    old, new = (AudioSegment(write_audio(tmp_path / f"{n}.wav", speak(["a", "iː"] * n)), 0, 0.32 * n) for n in (2, 3))
    (first := Decoding([old], model, chosen, tmp_path / "first", posteriors=True)).compute(Job())
    first.marks(tmp_path, tmp_path)
    (second := Decoding([old, new], model, chosen, tmp_path / "second", [tmp_path], posteriors=True)).compute(Job())
    assert "Decoding 1 utterances, and keeping 1" in caplog.text
    np.testing.assert_array_equal(dict(second.results())[old], dict(first.results())[old])
    assert second.marks(tmp_path / "out", tmp_path)[new] == decode(trained, new.location, new.end, tmp_path) != []
