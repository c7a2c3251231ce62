# Freezes and caches the lower 16 of XLS-R's 24 layers, and fine-tunes the next two.
recognizer:
  frozen_layers: 16
  trained_layers: 2
  head_width: 256
  epochs: 5
  accumulate: 1
  head_learning_rate: 1.0e-3
  warmup: 0.1
  average: 2
