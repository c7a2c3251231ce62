"""What an embedding encodes: kNN probes of five-phone chunks for phones, articulation, variety and speaker."""
