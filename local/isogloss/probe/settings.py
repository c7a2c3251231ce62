"""conf/quinphones.yaml and conf/probe.yaml"""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from isogloss.settings import Fraction, Listed, Section, Several


class QuinphoneSettings(Section):
    phones: PositiveInt
    encoder: Annotated[str, Field(min_length=1)]
    layers: Several[NonNegativeInt | Literal["all", "last"]]
    precision: Literal["auto", "fp32", "bf16", "int8"]
    map_encoders: Listed[str]
    max_failed: Fraction


class ProbeSettings(Section):
    layer: NonNegativeInt | Literal["auto"]
    questions: str | None
    k: Annotated[int, Field(ge=1, le=100)]
    search: Literal["auto", "exact"]
    min_instances: PositiveInt
    test_share: Annotated[float, Field(gt=0, lt=1)]
    most_queries: PositiveInt
    bootstrap: Annotated[int, Field(ge=100, le=100_000)]
