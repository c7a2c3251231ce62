"""Pretrained speech encoders and pooled embeddings."""
