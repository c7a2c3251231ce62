"""Frame-level features as Kaldi computes them, and the simulated channel."""
