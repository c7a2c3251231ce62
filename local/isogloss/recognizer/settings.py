"""conf/recognizer.yaml and conf/recognize.yaml"""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from isogloss.encoders.settings import LONGEST_CLIP_SECONDS
from isogloss.recognizer.speech_map import SpeechMap
from isogloss.settings import Fraction, Section, Several

type _Share = Annotated[float, Field(ge=0, lt=1)]


class SetSettings(Section, extra="ignore"):
    """Those that choose the training set."""

    varieties: Literal["reference", "all"]
    least_kept: Fraction


class RecognizerSettings(SetSettings, extra="forbid"):
    encoder: Annotated[str, Field(min_length=1)]
    frozen_layers: NonNegativeInt | Literal["auto"]
    trained_layers: NonNegativeInt | Literal["all"]
    head_width: NonNegativeInt
    units: NonNegativeInt
    speeds: Several[Annotated[float, Field(ge=0.5, le=2)]]
    dropout: _Share
    time_mask: _Share
    epochs: PositiveInt
    batch_size: PositiveInt
    accumulate: PositiveInt
    learning_rate: PositiveFloat
    head_learning_rate: PositiveFloat
    warmup: _Share
    patience: PositiveInt | None
    average: PositiveInt
    precision: Literal["auto", "fp32", "bf16"]
    max_failed: Fraction


class RecognizeSettings(Section):
    model: str | None
    phone_map: str | None
    scoring_map: str | None
    window_seconds: Annotated[float, Field(ge=2, le=LONGEST_CLIP_SECONDS - 2)]
    precision: Literal["auto", "fp32", "bf16", "int8"]
    max_failed: Fraction

    def to_phones(self) -> SpeechMap:
        return SpeechMap(self.phone_map)
