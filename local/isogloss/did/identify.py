"""Applying a saved system to new audio."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy.special import softmax

from isogloss.audio.recording import AudioError, Recording
from isogloss.data.models import read_description, with_weights
from isogloss.did.features.spectra import Features
from isogloss.did.model import Description
from isogloss.did.settings import NetworkShape
from isogloss.did.system_table import SYSTEMS

type _Scorer = Callable[[dict[str, np.ndarray]], np.ndarray]


class Identifier:
    def __init__(self, folder: Path, gpus: int = 0, equal_priors: bool = False) -> None:
        self._description = about = read_description(folder, Description)
        self._features = Features(about.features, [str(SYSTEMS[about.system].kind)])
        self._score = _by_network(folder, about, *about.network, gpus) if about.network else _by_ivector(folder)
        self._log_prior = 0 if equal_priors else np.array(about.log_prior)

    def identify(self, paths: Iterable[Path]) -> Iterator[dict[str, float] | str]:
        """For each file in turn, the probability of each variety, or the reason why there is none."""
        about = self._description
        for path in paths:
            try:
                with Recording(path) as recording:
                    features = self._features(recording.read(0, recording.duration))
            except AudioError as error:
                yield str(error)
                continue
            posteriors = softmax(about.calibration({about.system: self._score(features)}) + self._log_prior)
            yield dict(zip(about.varieties, posteriors.tolist(), strict=True))


def _by_ivector(folder: Path) -> _Scorer:
    from isogloss.did.ivectors.extractor import extract_one
    from isogloss.did.systems.backends import IvectorBackend

    backend = IvectorBackend.load(folder)
    return lambda features: backend(extract_one(folder / "front", features["mfcc_cmvn"])[None])[0]


def _by_network(folder: Path, about: Description, width: int, shape: NetworkShape, gpus: int) -> _Scorer:
    from isogloss.did.bottleneck.network import Bottleneck
    from isogloss.did.systems.network import Network
    from isogloss.neural.devices import pick_device

    device, system = pick_device(gpus), about.system
    network = with_weights(Network(width, shape, len(about.varieties)), folder).to(device)
    if "fhvae" in SYSTEMS[system].inputs:
        from isogloss.did.fhvae.latents import Latents

        latents = Latents(folder / "front", device)
        return lambda features: network.scores(latents(features["fhvae_fbank"])[system][features["vad"] > 0])
    if system == "ubnf":
        bottleneck = Bottleneck.load(folder / "front").to(device)
        return lambda features: network.scores(bottleneck.features(features["mfcc_cmvn"]))
    return lambda features: network.scores(features[f"{system}_cmvn"])
