"""The systems that score an utterance for each variety."""
