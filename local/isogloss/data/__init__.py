"""Data dirs, archives, label files and saved models."""
