"""What every step stands on: text files, digests, cores, progress and jobs."""
