title: TIMIT, by dialect region
analyses: [mismatch]
g2p:
  # TIMIT's own dictionary has every word.
  model: null
recognizer:
  varieties: all
recognize:
  phone_map: english
  scoring_map: timit39
mismatch:
  reference: western
