import json
import shutil

import numpy as np
import pytest

from helpers import isogloss, write_audio
from isogloss.classifier.model import Model
from isogloss.encoders.store import Store
from isogloss.errors import IsoglossError


def test_new_audio_is_scored_as_the_pipeline_scored_it_and_bad_files_are_named(finished_demo, tmp_path):
    folder = finished_demo / "exp" / "landscape" / "model"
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
