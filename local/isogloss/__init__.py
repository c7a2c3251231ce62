"""Kaldi-style recipes for dialect speech."""

from pathlib import Path

__version__ = "0.1.0"

_PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (_PACKAGE / "share").is_dir()
ROOT = _PACKAGE.parents[1] if IN_CHECKOUT else _PACKAGE / "share"
"""The folder that holds conf/, egs/ and utils/."""
