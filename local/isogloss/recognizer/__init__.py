"""The CTC phone recogniser: training it, and decoding with it."""
