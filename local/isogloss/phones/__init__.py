"""Phones: their features, dictionaries, G2P and alignment."""
