import json
import shutil

import numpy as np
import pytest

from helpers import RATE, isogloss, noise, table, write_audio
from isogloss import api
from isogloss.classifier.model import Model
from isogloss.encoders.store import Store
from isogloss.errors import IsoglossError
from isogloss.stats.calibration import LengthScale


@pytest.fixture
def lively(finished_demo, tmp_path):
    """So small a demo can be calibrated down to equal probabilities, which any scores would match."""
    folder = shutil.copytree(finished_demo / "exp" / "landscape" / "model", tmp_path / "model")
    model, generator = Model.load(folder), np.random.default_rng(0)
    for name in [name for name in model.tensors if name.endswith(".weights")]:
        model.tensors[name] = generator.normal(0, 1, model.tensors[name].shape)
    model.description.length_scale, model.description.confound = LengthScale(1, 0, 30), None
    model.save(folder)
    return folder


def expected(folder, workdir, utterances):
    model, store = Model.load(folder), Store(workdir / "dump" / "embed").cleanest
    names = [name for name in store.snippets.utterances if store.snippets["utt2uniq"][name] in utterances]
    scores = model.scores(store.vectors)[np.isin(store.snippets.utterances, names)]
    return model.probabilities(scores, np.array([float(store.snippets["utt2dur"][n]) for n in names]), False)


def test_new_audio_is_scored_as_the_pipeline_scored_it_and_bad_files_are_named(finished_demo, lively, tmp_path):
    files = sorted((finished_demo / "downloads" / "wav").iterdir())[:3]
    hiss = write_audio(tmp_path / "hiss.wav", noise(3))
    done = isogloss("identify", lively, hiss, files[0], "absent.wav", *files[1:], fails=True)
    assert "absent.wav: cannot open" in done.stderr
    assert done.stdout.startswith(f"{hiss}\tunknown\t0.0000\tit holds no speech\n")
    for path, line in zip(files, done.stdout.splitlines()[1:], strict=True):
        theirs = expected(lively, finished_demo, [path.stem])
        assert max(theirs.values()) > 0.25
        name, variety, probability = line.split("\t")
        assert name == str(path)
        assert (float(probability), theirs[variety]) == pytest.approx([max(theirs.values())] * 2, abs=0.02)


def test_a_data_dir_is_decided_per_speaker_from_all_their_speech(finished_demo, lively):
    data = finished_demo / "data" / "test"
    records = json.loads(isogloss("identify", lively, data, "--per-speaker", "--json").stdout)
    spoken = table(data / "spk2utt")
    assert [record["name"] for record in records] == list(spoken)
    for record in records:
        theirs = expected(lively, finished_demo, spoken[record["name"]].split())
        assert record["probabilities"] == pytest.approx(theirs, abs=0.02)
    assert [name for name, _ in api.identify_data(lively, data)] == list(table(data / "utt2spk"))


@pytest.mark.parametrize("model", ["landscape", "did/rich/mfcc"])
def test_what_is_no_speech_is_unknown(finished_demo, model, tmp_path):
    times = np.arange(3 * RATE) / RATE
    sounds = [
        0 * times,
        noise(3),
        noise(3) * np.sin(12 * times),
        np.sin(2765 * times) / 2,
        np.sign(np.sin(314 * times)),
    ]
    files = [write_audio(tmp_path / f"{number}.wav", sound) for number, sound in enumerate(sounds)]
    for answer in api.identify(finished_demo / "exp" / model / "model", files):
        assert (answer.variety, max(answer, key=answer.get), sum(answer.values())) == ("unknown", "unknown", 1)
        assert answer.reason


def test_strange_speech_and_a_confounded_model_give_unknown(finished_demo, lively):
    audio, model = [min((finished_demo / "downloads" / "wav").iterdir())], Model.load(lively)
    model.description.confound = "recorder"
    model.save(lively)
    assert "recording channel" in api.identify(lively, audio)[0].reason
    model.tensors["usual"][0] += 5 * model.tensors["usual"][1]
    model.save(lively)
    assert "another language" in api.identify(lively, audio)[0].reason


def test_a_damaged_or_newer_model_is_refused(finished_demo, tmp_path):
    folder = shutil.copytree(finished_demo / "exp" / "landscape" / "model", tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"half")
    with pytest.raises(IsoglossError, match="damaged"):
        Model.load(folder)
    (folder / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(IsoglossError, match="Upgrade"):
        Model.load(folder)
