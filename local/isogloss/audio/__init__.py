"""Reading audio as 16 kHz segments, and synthesising it."""
