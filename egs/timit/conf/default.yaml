title: TIMIT, by dialect region
access: >-
  TIMIT is licensed by the Linguistic Data Consortium as LDC93S1. DIR is the folder with TRAIN and TEST.
analyses: [mismatch, probe]
g2p:
  # TIMIT's own dictionary covers its prompts.
  model: null
recognizer:
  varieties: all
recognize:
  phone_map: english
  scoring_map: timit39
mismatch:
  reference: western
align:
  phone_maps: [timit, english]
quinphones:
  map_encoders: [whisper-small, wav2vec2-base-960h]
