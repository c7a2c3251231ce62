import numpy as np
import pytest
import torch

import plain_fhvae
from helpers import cosine
from isogloss.data.arks import Matrices, ark_writer
from isogloss.data.models import save_weights, write_description
from isogloss.did.fhvae import latents
from isogloss.did.fhvae.network import Description, Fhvae
from isogloss.did.fhvae.training import LowerBound, train_fhvae
from isogloss.did.frames import Frames
from isogloss.pipeline.settings import all_settings
from isogloss.runtime.jobs import Hardware
from isogloss.settings.conf import Conf

CPU, BINS = torch.device("cpu"), 12


def settings(*more):
    return all_settings(Conf(["fhvae.shape.width=24", "fhvae.shape.latent=4", "fhvae.precision=fp32", *more])).fhvae


@pytest.fixture
def model():
    torch.manual_seed(0)
    model = LowerBound(Fhvae(BINS, settings().shape), 7, settings())
    # Large enough to saturate some gates.
    for parameter in model.parameters():
        parameter.data.normal_(0, 0.4)
    model.network.standardise.mean.normal_()
    return model


@pytest.fixture
def batch():
    torch.manual_seed(1)
    return {"segments": 3 * torch.randn(129, 20, BINS), "rows": torch.arange(129) % 7, "counts": torch.arange(129) + 1}


def test_each_term_equals_torchs_distributions_on_torchs_lstm(model, batch):
    noise = torch.randn(129, 2, 4)
    theirs = plain_fhvae.terms(model.network, noise=noise, table=model.table, **batch)
    for ours, expected in zip(model.network.terms(noise=noise, table=model.table, **batch), theirs, strict=True):
        torch.testing.assert_close(ours, expected, rtol=2e-4, atol=1e-3)


@pytest.mark.parametrize(("products", "least_cosine"), [(torch.float32, 0.99999), (torch.bfloat16, 0.99)])
def test_gradients_from_all_cores_equal_autograds(model, batch, products, least_cosine):
    for lstm in (model.network.z1.lstm, model.network.z2.lstm, model.network.decoder):
        lstm.products = products
    torch.manual_seed(2)
    loss = model(**batch)[0].sum()
    torch.manual_seed(2)
    fit, first, second, prior, told = plain_fhvae.terms(
        model.network, noise=torch.randn(129, 2, 4), table=model.table, **batch
    )
    expected = -(fit - first - second + prior + 10 * told).mean()
    gradients = (torch.autograd.grad(one, list(model.parameters())) for one in (loss, expected))
    for ours, theirs in zip(*gradients, strict=True):
        assert cosine(ours.flatten().numpy(), theirs.flatten().numpy()) > least_cosine
        assert float(ours.norm() / theirs.norm()) == pytest.approx(1, rel=20 * (1 - least_cosine))


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("auto", 0.02)])
def test_frame_rate_latents_are_those_of_each_window(tmp_path, monkeypatch, device, precision, tolerance):
    torch.manual_seed(0)
    save_weights(tmp_path, network := Fhvae(BINS, settings().shape))
    write_description(tmp_path, Description(bins=BINS, shape=settings().shape, log_variance=True, precision=precision))
    monkeypatch.setitem(latents._WINDOWS_AT_ONCE, device.type, 30)
    # cuDNN multiplies in TF32.
    tolerance = max(tolerance, 2e-3 * (device != CPU))
    fbank = torch.randn(100, BINS)
    found = latents.Latents(tmp_path, device)(fbank.numpy())
    for name, expected in zip(("z1", "z2"), plain_fhvae.latents(network, fbank, 1000), strict=True):
        assert found[name].shape == (100, 8)
        rows = np.clip(np.arange(100) - 9, 0, 80)
        np.testing.assert_allclose(found[name][:, :4], expected[rows], atol=tolerance * float(expected.abs().max()))
    np.testing.assert_allclose(found["svector"], expected.mean(0) * 11 / 11.25, atol=tolerance)


def test_a_planted_offset_goes_to_z2_and_what_varies_goes_to_z1(tmp_path, device):
    generator = np.random.default_rng(0)
    offsets, sounds = generator.normal(size=(40, BINS // 2)), generator.normal(size=(40, 10, 2)).repeat(60, 1)
    with ark_writer(tmp_path, "fbank", tmp_path) as add:
        for number in range(40):
            clean = np.hstack([np.tile(offsets[number, :2], (600, 3)), np.tile(sounds[number], 3)])
            add(str(number), clean + generator.normal(0, 0.3, clean.shape))
    matrices = Matrices(tmp_path / "fbank.scp")
    chosen = settings("fhvae.shape.layers=1", "fhvae.table_rows=20", "fhvae.batch_size=64", "fhvae.epochs=6")
    chosen = chosen.model_copy(update={"steps": 60, "learning_rate": 0.02, "decay": True})
    hardware = Hardware(gpus=int(device != CPU))
    train_fhvae(Frames(matrices), list(matrices.places), chosen, tmp_path / "epochs", tmp_path / "model", 0, hardware)
    found = list(map(latents.Latents(tmp_path / "model", CPU), map(matrices.rows, matrices.places)))

    def explained(name, truth):
        means = np.concatenate([one[name][30::60, :4] for one in found])
        means, truth = means - means.mean(0), truth - truth.mean(0)
        return 1 - np.linalg.lstsq(means, truth)[1].sum() / (truth**2).sum()

    steady, varying = offsets[:, :2].repeat(10, 0), sounds[:, 30::60].reshape(-1, 2)
    assert explained("z2", steady) > max(0.8, explained("z1", steady))
    assert explained("z1", varying) > 0.8 > 0.3 > explained("z2", varying)
