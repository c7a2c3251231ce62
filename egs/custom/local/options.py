"""The `corpus` section of the recipe's conf."""

from typing import Literal

from isogloss.settings import Listed, Section

type TimeUnit = Literal["s", "ms", "min", "samples", "mm:ss"]


class Settings(Section):
    table: str | None
    columns: dict[str, str | int | None]
    time_unit: TimeUnit | None
    not_missing: Listed[str]
    speakers: Literal["shared", "per_variety"] | None
    tiers: Listed[str]
