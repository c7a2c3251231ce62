"""Kaldi-style recipes for dialect speech."""

from pathlib import Path

__version__ = "0.1.0"

ROOT = Path(__file__).resolve().parents[2]
"""The folder that holds conf/, egs/ and utils/."""
