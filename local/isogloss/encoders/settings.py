"""conf/embed.yaml"""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt

from isogloss.settings import Fraction, Section, Several

# Whisper's position table ends here, and attention's memory grows with the square of the length.
LONGEST_CLIP_SECONDS = 30.0


class EmbedSettings(Section):
    encoder: Annotated[str, Field(min_length=1)]
    layers: Several[NonNegativeInt | Literal["all", "last"]]
    pooling: Several[Literal["mean", "max", "std", "neurons", "lid"]]
    precision: Literal["auto", "fp32", "bf16", "int8"]
    snippet_seconds: Annotated[float, Field(ge=0.1, le=LONGEST_CLIP_SECONDS)]
    shortest_seconds: NonNegativeFloat
    max_failed: Fraction
