"""conf/fhvae.yaml"""

from typing import Literal

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from isogloss.settings import Section


class FhvaeShape(Section):
    layers: PositiveInt
    width: PositiveInt
    latent: PositiveInt


class FhvaeSettings(Section):
    shape: FhvaeShape
    discriminative_weight: NonNegativeFloat
    table_rows: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    decay: bool
    epochs: PositiveInt
    steps: PositiveInt | None
    patience: PositiveInt | None
    log_variance: bool
    precision: Literal["auto", "fp32"]
