"""The factorized hierarchical variational autoencoder (Hsu, Zhang and Glass, 2017)."""
