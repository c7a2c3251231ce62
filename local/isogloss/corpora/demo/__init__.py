"""A synthetic dialect corpus with known sound changes."""
