"""conf/report.yaml"""

from typing import Literal

from isogloss.settings import Listed, Section


class ReportSettings(Section):
    anonymous: bool
    figures: Listed[Literal["svg", "pdf"]]
