"""The classifier of pooled embeddings, which the landscape and dialect identification share."""
