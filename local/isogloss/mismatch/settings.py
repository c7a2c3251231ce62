"""conf/mismatch.yaml"""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from isogloss.settings import Fraction, Section

type _Level = Annotated[float, Field(gt=0, lt=1)]


class PaperSettings(Section):
    baseline: Literal["reference", "recognizer"]
    phones: Literal["all", "vowels"]
    p_value: _Level
    min_count: PositiveInt
    excluded_above: Fraction


class MismatchSettings(Section):
    reference: Annotated[str, Field(min_length=1)]
    false_discovery_rate: _Level
    min_speakers: Annotated[int, Field(ge=2)]
    min_excess: Fraction
    examples: NonNegativeInt
    paper: PaperSettings
