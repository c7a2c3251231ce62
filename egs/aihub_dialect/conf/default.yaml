title: AI-Hub dialect conversations, by region
access: >-
  Apply at aihub.or.kr for the datasets 한국어 방언 발화, one for each region. Unpack each region's labels and audio
  under a folder with its name, such as DIR/경상도.
analyses: [landscape]
corpus:
  # dialect_form spells the words that were said, with some of their sound changes. standard_form may swap words.
  text: dialect_form
embed:
  encoder: xls-r-300m
  layers: [6, 9, 12, 15, 18]
  pooling: [mean, max]
# For --analyses mismatch, with --standard-corpus.
g2p:
  dictionary: null
  model: mfa:korean_jamo_mfa@2.0.0
  phone_map: korean_mfa
recognizer:
  least_kept: 0.85
  speeds: [1.0]
