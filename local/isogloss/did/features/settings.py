"""conf/channel.yaml and conf/features.yaml"""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from isogloss.settings import Fraction, Section, Several

KINDS = ("mfcc", "fbank", "fhvae_fbank")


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
