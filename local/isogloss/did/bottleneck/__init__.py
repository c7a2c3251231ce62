"""Unsupervised bottleneck features."""
