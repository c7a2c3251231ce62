"""The isogloss command. Handlers import their libraries late, so that start-up stays quick."""
