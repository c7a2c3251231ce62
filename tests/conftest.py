import os
import shutil
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from helpers import isogloss, tiny_checkpoint

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
# Triton reads this when it is first imported.
if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A fixture that is dear to make is made by one worker only."""
    for item in items:
        if item.get_closest_marker("gpu"):
            item.add_marker(pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a CUDA GPU"))
        for name in {"finished_demo", "trained", "slurm", "embedded"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(name))


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("ISOGLOSS_TEST_DATA"):
        pytest.skip("ISOGLOSS_TEST_DATA does not name a folder of real corpora")
    return Path(os.environ["ISOGLOSS_TEST_DATA"]).resolve()


@pytest.fixture(params=[pytest.param("cuda", marks=pytest.mark.gpu)])
def gpu():
    from isogloss.neural.devices import pick_device

    return pick_device(1)


@pytest.fixture(params=[pytest.param(0, id="cpu"), pytest.param(1, id="cuda", marks=pytest.mark.gpu)])
def device(request):
    from isogloss.neural.devices import pick_device

    return pick_device(request.param)


@pytest.fixture(scope="session")
def kaldi():
    """The folder of Kaldi's programs."""
    if not (program := shutil.which("copy-vector")):
        pytest.skip("Kaldi's programs are not on PATH")
    return Path(program).parent


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return tiny_checkpoint("xls-r", tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def small_demo(tiny_encoder):
    """Options for a demo that takes seconds."""
    sizes = ["download.voices=6", "download.sentences=2", "landscape.bootstrap=100", "landscape.folds=3"]
    sizes += ["download.standard_voices=6", "download.standard_sentences=6", "recognizer.frozen_layers=0"]
    sizes += ["recognizer.head_learning_rate=0.02", "recognizer.batch_size=2"]
    sizes += ["fhvae.shape.width=16", "fhvae.epochs=2", "fhvae.steps=5", "did.network.epochs=2", "did.network.steps=5"]
    sizes += ["did.systems=mfcc,z1,encoder,phonotactic", "did.bootstrap=100", "did.held_out=0.3"]
    return ["--recipe", "demo", "--encoder", tiny_encoder, *(word for size in sizes for word in ("--set", size))]


@pytest.fixture(scope="session")
def finished_demo(tmp_path_factory, small_demo):
    """A workdir that tests only read."""
    workdir = tmp_path_factory.mktemp("finished")
    isogloss("run", *small_demo, "--workdir", workdir)
    return workdir
