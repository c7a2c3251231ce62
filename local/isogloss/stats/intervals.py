"""Writing an estimate with its interval."""

from collections.abc import Mapping


def with_interval(estimate: Mapping[str, float], form: str = ".3f", unit: str = "") -> str:
    value, low, high = (format(estimate[key], form) + unit for key in ("value", "low", "high"))
    return f"{value} [{low}, {high}]"
