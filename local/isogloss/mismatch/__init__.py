"""Which sounds differ from the standard, in which variety: canonical against recognised phones."""
