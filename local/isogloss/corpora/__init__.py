"""Stages 0 and 1, and the helpers that each recipe's local/ scripts build on."""
