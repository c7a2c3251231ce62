"""Metrics and resampling by speaker."""
