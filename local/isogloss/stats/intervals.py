"""Estimates with their intervals, as results hold them."""

import math
from collections.abc import Iterable
from typing import TypedDict


class Estimate(TypedDict):
    """With its 95% interval. Both ends are None where the speakers are too few for one."""

    value: float
    low: float | None
    high: float | None


class Comparison(Estimate):
    """By how much the first system is more accurate, and the two-sided p value of that."""

    p: float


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


def estimate(value: float, low: float, high: float) -> Estimate:
    """An end that is NaN means that there is no interval."""
    if math.isnan(low + high):
        return {"value": float(value), "low": None, "high": None}
    return {"value": float(value), "low": float(low), "high": float(high)}


def scaled(found: Estimate, factor: float, offset: float = 0) -> Estimate:
    return estimate(*(factor * x + offset for x in _numbers(found)))


def is_above(found: Estimate, floor: float) -> bool:
    """Whether there is an interval, and all of it lies above the floor."""
    return found["low"] is not None and found["low"] > floor


def columns(estimates: Iterable[Estimate]) -> tuple[list[float], list[float], list[float]]:
    """The values, the lows and the highs. A missing end is NaN, which matplotlib leaves undrawn."""
    values, lows, highs = map(list, zip(*map(_numbers, estimates), strict=True))
    return values, lows, highs


def with_interval(found: Estimate, form: str = ".3f", unit: str = "") -> str:
    """The form is a number of decimals, which grows if the two ends would read the same."""
    value, low, high = (format(x, form) + unit for x in _numbers(found))
    if found["low"] is None:
        return value
    if low == high and found["low"] != found["high"]:
        return with_interval(found, f".{int(form[1:-1]) + 1}{form[-1]}", unit)
    return f"{value} [{low}, {high}]"


def _numbers(found: Estimate) -> tuple[float, float, float]:
    low, high = (math.nan if end is None else end for end in (found["low"], found["high"]))
    return found["value"], low, high
