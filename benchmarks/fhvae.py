"""The FHVAE at the paper's size against plain fp32 PyTorch: a training step, and frame-rate extraction."""

import functools
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

import plain_fhvae
from isogloss.data.models import save_weights, write_description
from isogloss.did.fhvae.latents import Latents
from isogloss.did.fhvae.network import Description, Fhvae
from isogloss.did.fhvae.training import LowerBound
from isogloss.neural.cores import on_cores
from isogloss.pipeline.settings import all_settings
from isogloss.settings.conf import Conf
from timing import machine, race, verdict

TARGET = 2.0
BINS, STEPS, UTTERANCES, FRAMES = 80, 4, 4, 1000


def main() -> bool:
    print(machine())
    settings = all_settings(Conf()).fhvae
    model = LowerBound(network := Fhvae(BINS, settings.shape), settings.table_rows, settings)
    optimizer = torch.optim.Adam(model.parameters(), 1e-4, fused=True)
    size = settings.batch_size
    batch = {"segments": torch.randn(size, 20, BINS), "rows": torch.arange(size), "counts": torch.full((size,), 100)}

    def plain_loss() -> torch.Tensor:
        noise = torch.randn(size, 2, settings.shape.latent)
        fit, first, second, prior, told_apart = plain_fhvae.terms(network, noise=noise, table=model.table, **batch)
        return -(fit - first - second + prior + settings.discriminative_weight * told_apart).mean()

    def steps(ours: bool) -> None:
        for _ in range(STEPS):
            optimizer.zero_grad()
            (model(**batch)[0] if ours else plain_loss()).backward()
            optimizer.step()

    training = race({"isogloss": lambda: steps(True), "plain": lambda: steps(False)}, rounds=5)
    print("Segments a second:", {name: round(STEPS * size / seconds) for name, seconds in training.items()})

    with tempfile.TemporaryDirectory() as folder:
        save_weights(Path(folder), network)
        write_description(
            Path(folder), Description(bins=BINS, shape=settings.shape, log_variance=True, precision="auto")
        )
        latents = Latents(Path(folder), torch.device("cpu"))
    utterances = np.random.default_rng(0).standard_normal((UTTERANCES, FRAMES, BINS), np.float32)

    def plain(windows: int) -> object:
        return [plain_fhvae.latents(network, torch.from_numpy(one), windows) for one in utterances]

    peers = {f"plain, {windows} windows": functools.partial(plain, windows) for windows in (256, 1024)}
    extraction = race({"isogloss": lambda: list(on_cores(latents, utterances)), **peers}, rounds=3)
    print("Frames a second:", {name: round(UTTERANCES * FRAMES / seconds) for name, seconds in extraction.items()})
    met = verdict("training, times plain", training["plain"] / training["isogloss"], TARGET)
    return verdict("extraction, times plain", min(map(extraction.get, peers)) / extraction["isogloss"], TARGET) and met


if __name__ == "__main__":
    sys.exit(not main())
