"""A saved system of the paper: its classifier, with whatever makes its features in front/."""

from typing import Literal

from pydantic import BaseModel

from isogloss.did.features.settings import FeatureSettings
from isogloss.did.settings import NetworkShape, System
from isogloss.stats.fusion import Fusion


class Description(BaseModel):
    format_version: int = 2
    kind: Literal["did"] = "did"
    system: System
    varieties: list[str]
    features: FeatureSettings
    network: tuple[int, NetworkShape] | None
    """The width of its input, and its shape. An i-vector system has none."""
    calibration: Fusion
    """It gives log posteriors for equally likely varieties."""
    log_prior: list[float]
