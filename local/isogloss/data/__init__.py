"""Data dirs, audio and arks."""
