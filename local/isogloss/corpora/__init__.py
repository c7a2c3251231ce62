"""Data preparation, one module per corpus."""
