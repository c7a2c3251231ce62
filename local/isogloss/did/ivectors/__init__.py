"""The i-vector extractor."""
