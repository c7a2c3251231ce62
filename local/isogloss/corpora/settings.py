"""conf/data.yaml"""

from typing import Literal

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from isogloss.settings import Fraction, Section


class SplitShares(Section):
    train: PositiveFloat
    dev: NonNegativeFloat
    test: NonNegativeFloat


class DataSettings(Section):
    splits: SplitShares
    few_speakers: PositiveInt
    match_voices: bool
    channel: Literal["left", "right"] | None
    max_failed: Fraction
