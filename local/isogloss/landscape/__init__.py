"""Which varieties are close, and where a new recording belongs."""
