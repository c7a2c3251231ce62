"""conf/align.yaml"""

from typing import Literal

from isogloss.settings import Fraction, Listed, Section


class AlignSettings(Section):
    use_labels: bool
    tier: str | None
    phone_maps: Listed[str]
    silences: Listed[str]
    aligner: Literal["mfa", "ctc"]
    mfa_model: str | None
    max_failed: Fraction
