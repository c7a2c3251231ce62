"""Applying a saved system to new audio."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy.special import softmax

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.audio.segments import AudioSegment, SegmentReader
from isogloss.audio.voice_activity import FRAME, speech_frames
from isogloss.classifier.answers import NO_SPEECH, SHORTEST_SPEECH_SECONDS, Answer, Evidence
from isogloss.data.models import read_description, with_weights
from isogloss.did.features.spectra import Features
from isogloss.did.model import Description
from isogloss.did.settings import NetworkShape
from isogloss.did.system_table import SYSTEMS
from isogloss.errors import AudioError

# These systems hear the pauses too, and the detector takes a little of some tones for speech.
_LEAST_SPEECH_SHARE = 0.15

type _Scorer = Callable[[dict[str, np.ndarray]], np.ndarray]


class Identifier:
    def __init__(self, folder: Path, gpus: int = 0, equal_priors: bool = False) -> None:
        self._description = about = read_description(folder, Description)
        self._features = Features(about.features, [str(SYSTEMS[about.system].kind)])
        self._score = _by_network(folder, about, *about.network, gpus) if about.network else _by_ivector(folder)
        self._log_prior = 0 if equal_priors else np.array(about.log_prior)

    def weigh(self, segments: Iterable[AudioSegment | str]) -> Iterator[list[Evidence] | str]:
        with SegmentReader() as reader:
            for segment in segments:
                try:
                    yield segment if isinstance(segment, str) else self._evidence(reader.read(segment))
                except AudioError as error:
                    yield str(error)

    def decide(self, evidence: list[Evidence]) -> Answer | str:
        about = self._description
        if not evidence:
            return Answer.unknown(about.varieties, NO_SPEECH)
        scores = np.average([one.scores for one in evidence], axis=0, weights=[one.seconds for one in evidence])
        posteriors = softmax(about.calibration({about.system: scores}) + self._log_prior)
        return Answer(dict(zip(about.varieties, posteriors.tolist(), strict=True)))

    def _evidence(self, samples: np.ndarray) -> list[Evidence]:
        if self._description.format_version > 1:
            spoken = speech_frames(samples).sum() * FRAME
            if spoken < max(SHORTEST_SPEECH_SECONDS * SAMPLE_RATE, _LEAST_SPEECH_SHARE * len(samples)):
                return []
        return [Evidence(self._score(self._features(samples)), len(samples) / SAMPLE_RATE)]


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
