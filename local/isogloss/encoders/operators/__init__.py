"""The operators that encoders are built from."""
