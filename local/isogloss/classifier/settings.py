"""The part of conf/landscape.yaml that decides the classifier."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from isogloss.settings import Fraction, Listed, Section, Several


class ClassifierSettings(Section, extra="ignore"):
    folds: Annotated[int, Field(ge=3, le=20)]
    min_speech: Fraction
    ridge_penalty: Several[Annotated[float, Field(ge=0.001)]]
    logistic_c: Listed[PositiveFloat]
    fusion: Annotated[int, Field(ge=1, le=100)]
