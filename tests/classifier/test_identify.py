import json
import shutil

import numpy as np
import pytest

from helpers import isogloss, write_audio
from isogloss.classifier.model import Model
from isogloss.encoders.store import Store
from isogloss.errors import IsoglossError
from isogloss.stats.calibration import LengthScale


def test_new_audio_is_scored_as_the_pipeline_scored_it_and_bad_files_are_named(finished_demo, tmp_path):
    folder = shutil.copytree(finished_demo / "exp" / "landscape" / "model", tmp_path / "model")
    # So small a demo can be calibrated down to equal probabilities, which any scores would match.
    model, generator = Model.load(folder), np.random.default_rng(0)
    for name in [name for name in model.tensors if name.endswith(".weights")]:
        model.tensors[name] = generator.normal(0, 1, model.tensors[name].shape)
    model.description.length_scale = LengthScale(1, 0, 30)
    model.save(folder)
    files = sorted((finished_demo / "downloads" / "wav").iterdir())[:3]
    silent = write_audio(tmp_path / "silent.wav", np.zeros(16000))
    done = isogloss("identify", folder, files[0], silent, "absent.wav", *files[1:], fails=True)
    assert "silent.wav: it holds no speech" in done.stderr
    assert "absent.wav: cannot open" in done.stderr
    model, store = Model.load(folder), Store(finished_demo / "dump" / "embed")
    scores = model.scores(store.vectors)
    for path, line in zip(files, done.stdout.splitlines(), strict=True):
        segment = store.snippets.segment(snippet := f"{path.stem}-0000")
        own = scores[[store.snippets.utterances.index(snippet)]]
        expected = model.probabilities(own, np.array([segment.end]), equal_priors=False)
        assert max(expected.values()) > 0.25
        name, variety, probability = line.split("\t")
        assert name == str(path)
        assert (float(probability), expected[variety]) == pytest.approx([max(expected.values())] * 2, abs=0.02)


def test_a_damaged_or_newer_model_is_refused(finished_demo, tmp_path):
    folder = shutil.copytree(finished_demo / "exp" / "landscape" / "model", tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"half")
    with pytest.raises(IsoglossError, match="damaged"):
        Model.load(folder)
    (folder / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(IsoglossError, match="Upgrade"):
        Model.load(folder)
