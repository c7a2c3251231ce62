"""The factorized hierarchical variational autoencoder."""
