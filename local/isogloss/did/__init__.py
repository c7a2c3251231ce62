"""Dialect identification with few labels and a new channel (Shon, Hsu and Glass, 2018)."""
