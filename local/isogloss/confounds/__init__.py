"""What, other than dialect, tells varieties apart, and whether the speech adds anything to it."""
