"""The networks of dialect identification at their default sizes: a GPU's outputs and gradients against the CPU's."""

import copy

import numpy as np
import pytest
import torch
from sklearn.mixture import GaussianMixture

from helpers import cosine
from isogloss.did.bottleneck.training import _BestGaussian
from isogloss.did.fhvae.network import Fhvae
from isogloss.did.fhvae.training import LowerBound
from isogloss.did.systems.network import Network
from isogloss.did.systems.network_training import _CrossEntropy
from isogloss.pipeline.settings import all_settings
from isogloss.settings.conf import Conf

BINS, LENGTHS = 40, [300, 211, 7, 120]


@pytest.fixture(scope="module")
def defaults():
    return all_settings(Conf(["fhvae.precision=fp32"]))


@pytest.fixture
def padded():
    torch.manual_seed(0)
    return {"frames": torch.randn(len(LENGTHS), max(LENGTHS), BINS), "lengths": torch.tensor(LENGTHS)}


def loss_and_gradients(objective, batch, device):
    objective = copy.deepcopy(objective).to(device)
    loss = objective(**{name: tensor.to(device) for name, tensor in batch.items()})[0].sum()
    loss.backward()
    return loss.item(), {name: one.grad.flatten().cpu().numpy() for name, one in objective.named_parameters()}


def assert_learns_alike(objective, batch, gpu, least_cosine):
    (loss, gradients), (exact_loss, exact) = (loss_and_gradients(objective, batch, one) for one in (gpu, "cpu"))
    assert loss == pytest.approx(exact_loss, rel=0.01)
    for name in exact:
        assert cosine(gradients[name], exact[name]) > least_cosine, name


def test_the_cnn(gpu, defaults, padded):
    network, frames = Network(BINS, defaults.did.network.shape, 5), padded["frames"][0].numpy()
    assert_learns_alike(_CrossEntropy(network), padded | {"classes": torch.arange(4)}, gpu, 0.98)
    exact = network.scores(frames)
    np.testing.assert_allclose(network.to(gpu).scores(frames), exact, atol=1e-3)


def test_the_bottleneck_network(gpu, defaults, padded):
    frames = padded["frames"][0].numpy()
    objective = _BestGaussian(
        GaussianMixture(8, covariance_type="diag", random_state=0).fit(frames), defaults.bottleneck
    )
    assert_learns_alike(objective, padded, gpu, 0.98)
    exact = objective.network.features(frames)
    np.testing.assert_allclose(objective.network.to(gpu).features(frames), exact, atol=2e-3 * np.abs(exact).max())


def test_the_fhvae(gpu, defaults, monkeypatch):
    torch.manual_seed(0)
    objective, noise = LowerBound(Fhvae(BINS, defaults.fhvae.shape), 7, defaults.fhvae), torch.randn
    objective.table.data.normal_()
    batch = {"segments": torch.randn(64, 20, BINS), "rows": torch.arange(64) % 7, "counts": torch.arange(64) + 1}
    # Each device has its own generator.
    monkeypatch.setattr(torch, "randn", lambda *shape, device: noise(*shape, generator=torch.manual_seed(1)).to(device))
    assert_learns_alike(objective, batch, gpu, 0.9999)
