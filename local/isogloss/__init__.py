"""Kaldi-style recipes for dialect speech."""

__version__ = "0.1.0"
