"""conf/did.yaml"""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt

from isogloss.did.system_table import SYSTEMS
from isogloss.settings import Fraction, Listed, Section, Several


def _known(system: str) -> str:
    if system not in SYSTEMS:
        raise ValueError(f"Choose from: {', '.join(SYSTEMS)}")
    return system


type System = Annotated[str, AfterValidator(_known)]
type Share = Annotated[float, Field(gt=0, lt=1)]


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
