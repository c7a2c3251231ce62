"""Figures of a classifier, as results.json holds them."""

from typing import TypedDict

from isogloss.stats.intervals import Estimate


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
