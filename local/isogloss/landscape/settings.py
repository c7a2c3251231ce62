"""conf/landscape.yaml"""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat

from isogloss.classifier.settings import ClassifierSettings
from isogloss.settings import Section


class PaperSettings(Section):
    enabled: bool
    layer: NonNegativeInt | Literal["last"]
    pooling: Literal["max", "mean"]
    c: PositiveFloat
    test_share: Annotated[float, Field(gt=0, lt=1)]
    most_recordings: Annotated[int, Field(ge=2)]


class LandscapeSettings(ClassifierSettings, extra="forbid"):
    bootstrap: Annotated[int, Field(ge=100, le=100_000)]
    thin_varieties: Literal["omit", "map"]
    shuffle_labels: bool
    paper: PaperSettings
