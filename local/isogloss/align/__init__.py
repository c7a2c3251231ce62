"""Where each phone lies in its utterance: from the corpus's labels, or by forced alignment."""
