"""conf/bottleneck.yaml"""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from isogloss.settings import Section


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
