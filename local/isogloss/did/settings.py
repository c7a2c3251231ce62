"""conf/{channel,features,fhvae,bottleneck,ivectors,did}.yaml"""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from isogloss.settings import Fraction, Listed, Section, Several

type System = Literal[
    "ivector_svm", "ivector_cosine", "mfcc", "fbank", "z1", "z2", "ubnf", "encoder", "phonotactic", "lexical"
]
type Share = Annotated[float, Field(gt=0, lt=1)]

IVECTOR_SYSTEMS, FHVAE_SYSTEMS = ("ivector_svm", "ivector_cosine"), ("z1", "z2")
NETWORK_SYSTEMS = ("mfcc", "fbank", *FHVAE_SYSTEMS, "ubnf")
PAPER_SYSTEMS = (*IVECTOR_SYSTEMS, *NETWORK_SYSTEMS)
FEATURES_OF = {
    **dict.fromkeys((*IVECTOR_SYSTEMS, "mfcc", "ubnf"), "mfcc"),
    **dict.fromkeys(FHVAE_SYSTEMS, "fhvae_fbank"),
    "fbank": "fbank",
}
"""What each of the paper's systems starts from."""


def feature_kinds(systems: Iterable[str]) -> list[str]:
    return sorted({FEATURES_OF[system] for system in systems if system in FEATURES_OF})


class _Band(Section):
    low_hz: PositiveFloat
    high_hz: Annotated[float, Field(le=8000)]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.high_hz < self.low_hz + 1000:
            raise ValueError("Put high_hz at least 1000 above low_hz")
        return self


class ChannelSettings(_Band):
    simulate: bool
    snr_db: float


class MelBands(_Band):
    bins: Annotated[int, Field(ge=20, le=120)]


class FeatureSettings(Section):
    mfcc: MelBands
    fbank: MelBands
    fhvae_fbank: MelBands
    dither: NonNegativeFloat
    vad_threshold: float
    vad_mean_scale: NonNegativeFloat
    cmvn_frames: Annotated[int, Field(ge=2)]
    speeds: Several[Annotated[float, Field(ge=0.5, le=2)]]
    volumes: Several[PositiveFloat]
    max_failed: Fraction


class FhvaeShape(Section):
    layers: PositiveInt
    width: PositiveInt
    latent: PositiveInt


class FhvaeSettings(Section):
    shape: FhvaeShape
    discriminative_weight: NonNegativeFloat
    table_rows: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    decay: bool
    epochs: PositiveInt
    steps: PositiveInt | None
    patience: PositiveInt | None
    log_variance: bool
    precision: Literal["auto", "fp32"]


class BottleneckShape(Section):
    context: NonNegativeInt
    width: PositiveInt
    bottleneck: PositiveInt


class BottleneckSettings(Section):
    shape: BottleneckShape
    components: Annotated[int, Field(ge=2)]
    learning_rate: PositiveFloat
    epochs: PositiveInt
    steps: PositiveInt


class IvectorSettings(Section):
    components: Annotated[int, Field(ge=2)]
    width: PositiveInt
    iterations: PositiveInt
    training_frames: Annotated[int, Field(ge=100)]


class NetworkShape(Section):
    filters: Annotated[Listed[PositiveInt], Field(min_length=4, max_length=4)]
    dense: Several[PositiveInt]


class NetworkSettings(Section):
    shape: NetworkShape
    optimizer: Literal["adam", "sgd"]
    learning_rate: PositiveFloat
    batch_size: PositiveInt
    epochs: PositiveInt
    steps: PositiveInt
    average: PositiveInt
    segment_frames: Listed[PositiveInt]
    remainder_share: Fraction


class CurveSettings(Section):
    systems: Listed[System]
    shares: Listed[Share]


class DidSettings(Section):
    systems: Several[System]
    held_out: Share
    target_weight: PositiveFloat
    network: NetworkSettings
    svm_c: Several[PositiveFloat]
    phone_units: Several[NonNegativeInt]
    word_units: Several[PositiveInt]
    curves: CurveSettings
    bootstrap: Annotated[int, Field(ge=100, le=100_000)]
