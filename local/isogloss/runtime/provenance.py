"""What a result records of how it was made."""

import platform
from typing import TypedDict, final

from isogloss import __version__

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "torch", "espnet", "panphon", "soundfile", "soxr")

type Values = dict[str, object]
"""Settings, nested as in a YAML file."""


class Provenance(TypedDict):
    recipe: str
    """Empty outside a recipe."""
    synthetic: bool
    settings: dict[str, Values]
    """By step, for this one and all that led to it."""
    versions: dict[str, dict[str, str]]


@final
class Skipped(TypedDict):
    """Stands for results that the data cannot give."""

    skipped: str


def versions() -> dict[str, str]:
    from importlib.metadata import version

    return {"isogloss": __version__, "python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
