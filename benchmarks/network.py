"""Stage 12's training of the paper's CNN, from arks to a model, beside a plain PyTorch loop on the same batches."""

import argparse
import logging
import sys
import tempfile
from functools import partial
from pathlib import Path

import kaldiio
import numpy as np
import torch
from torch import nn

from isogloss.data.arks import Matrices, ark_writer
from isogloss.did.frames import Frames
from isogloss.did.settings import NetworkSettings
from isogloss.did.systems.network_training import NetworkTraining
from isogloss.neural.devices import pick_device
from isogloss.pipeline.settings import all_settings
from isogloss.settings.conf import Conf
from timing import machine, race, verdict

BINS, CLASSES, UTTERANCES, FRAMES, SEGMENT = 40, 5, 64, 1000, 600


def plain_loop(scp: Path, settings: NetworkSettings, device: torch.device) -> None:
    """It keeps no checkpoint and does no validation, which isogloss's time includes."""
    (first, second, third, last), (wide, narrow) = settings.shape.filters, settings.shape.dense
    sizes = (BINS, first, 5, 1), (first, second, 7, 2), (second, third, 1, 1), (third, last, 1, 1)
    model = nn.Sequential(
        *(layer for own in sizes for layer in (nn.Conv1d(*own), nn.ReLU())),
        *(nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(last, wide), nn.ReLU()),
        *(nn.Linear(wide, narrow), nn.ReLU(), nn.Linear(narrow, CLASSES)),
    ).to(device)
    optimizer, generator = torch.optim.Adam(model.parameters(), fused=True), np.random.default_rng(0)
    matrices = kaldiio.load_scp(str(scp))
    for _ in range(settings.steps):
        numbers, starts = (generator.integers(end, size=settings.batch_size) for end in (UTTERANCES, FRAMES - SEGMENT))
        pieces = [matrices[str(n)][start : start + SEGMENT] for n, start in zip(numbers, starts, strict=True)]
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            logits = model(torch.from_numpy(np.stack(pieces)).to(device).mT)
            loss = nn.functional.cross_entropy(logits, torch.from_numpy(numbers % CLASSES).to(device))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    loss.item()


def with_isogloss(scp: Path, settings: NetworkSettings, gpus: int) -> None:
    class_of = {str(number): number % CLASSES for number in range(UTTERANCES)}
    training = NetworkTraining(Frames(Matrices(scp)), class_of, CLASSES, dict.fromkeys(class_of, 1), ["0"], settings)
    with tempfile.TemporaryDirectory() as scratch:
        training.run(Path(scratch), 0, gpus)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ngpu", type=int, choices=(0, 1), default=0)
    gpus = parser.parse_args().ngpu
    logging.disable(logging.WARNING)
    changes = {"epochs": 1, "average": 1, "segment_frames": [SEGMENT]}
    settings = all_settings(Conf()).did.network.model_copy(update=changes)
    with tempfile.TemporaryDirectory() as name:
        with ark_writer(folder := Path(name), "feats", folder) as add:
            for number in range(UTTERANCES):
                add(str(number), np.random.default_rng(number).standard_normal((FRAMES, BINS), np.float32))
        # The first race warms up.
        for steps in (1, 1000 if gpus else 12):
            shared = folder / "feats.scp", settings.model_copy(update={"steps": steps})
            ways = {
                "isogloss": partial(with_isogloss, *shared, gpus),
                "plain": partial(plain_loop, *shared, pick_device(gpus)),
            }
            seconds = race(ways, rounds=1)
    frames = steps * settings.batch_size * SEGMENT
    print(machine(), "Frames a second:", {name: round(frames / taken) for name, taken in seconds.items()})
    return verdict("times the plain loop", seconds["plain"] / seconds["isogloss"], 2)


if __name__ == "__main__":
    sys.exit(not main())
