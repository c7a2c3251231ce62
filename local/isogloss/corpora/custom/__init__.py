"""A user's own corpus: a Kaldi data dir, audio with a table, or variety/speaker/file folders."""
