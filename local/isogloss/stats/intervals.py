"""Estimates with their intervals, as results hold them."""

from collections.abc import Iterable
from typing import TypedDict


class Estimate(TypedDict):
    """With its 95% interval."""

    value: float
    low: float
    high: float


class ClassFigures(TypedDict):
    precision: float
    recall: float
    f1: Estimate


class Classification(TypedDict):
    items: int
    macro_f1: Estimate
    accuracy: Estimate
    chance: float
    classes: dict[str, ClassFigures]
    confusion: list[list[int]]


def columns(estimates: Iterable[Estimate]) -> tuple[list[float], list[float], list[float]]:
    """The values, the lows and the highs."""
    values, lows, highs = map(list, zip(*((one["value"], one["low"], one["high"]) for one in estimates), strict=True))
    return values, lows, highs


def with_interval(estimate: Estimate, form: str = ".3f", unit: str = "") -> str:
    value, low, high = (format(x, form) + unit for x in (estimate["value"], estimate["low"], estimate["high"]))
    return f"{value} [{low}, {high}]"
