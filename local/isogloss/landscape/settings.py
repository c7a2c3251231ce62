"""conf/landscape.yaml"""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat

from isogloss.settings import Fraction, Listed, Section, Several


class PaperSettings(Section):
    enabled: bool
    layer: NonNegativeInt | Literal["last"]
    pooling: Literal["max", "mean"]
    c: PositiveFloat
    test_share: Annotated[float, Field(gt=0, lt=1)]
    most_recordings: Annotated[int, Field(ge=2)]


class LandscapeSettings(Section):
    folds: Annotated[int, Field(ge=3, le=20)]
    min_speech: Fraction
    ridge_penalty: Several[Annotated[float, Field(ge=0.001)]]
    logistic_c: Listed[PositiveFloat]
    fusion: Annotated[int, Field(ge=1, le=100)]
    bootstrap: Annotated[int, Field(ge=100, le=100_000)]
    shuffle_labels: bool
    paper: PaperSettings
