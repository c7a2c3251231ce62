"""Dialect identification: score files and their figures."""
