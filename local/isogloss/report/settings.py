"""conf/report.yaml"""

from typing import Literal

from isogloss.settings import Listed, Section

ANALYSES = {"landscape": "landscape", "mismatch": "mismatch", "probe": "probe", "did": "fuse"}
"""Each has a section, and is made by this command."""


class ReportSettings(Section):
    anonymous: bool
    figures: Listed[Literal["svg", "pdf"]]
