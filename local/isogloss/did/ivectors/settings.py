"""conf/ivectors.yaml"""

from typing import Annotated

from pydantic import Field, PositiveInt

from isogloss.settings import Section


class IvectorSettings(Section):
    components: Annotated[int, Field(ge=2)]
    width: PositiveInt
    iterations: PositiveInt
    training_frames: Annotated[int, Field(ge=100)]
