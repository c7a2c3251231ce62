# The paper's model and settings, which need GPUs. --conf cpu is for a machine without one.
title: AI-Hub senior speech, Gyeong-sang and Jeol-la against the standard
access: >-
  Apply at aihub.or.kr for dataset 107. Unpack its labels and audio anywhere under DIR, with their names intact.
analyses: [mismatch]
# The paper's protocol needs no speakers.
only_supported: false
corpus:
  # The capital area's speakers are the standard. Also: chungcheong, gangwon, jeju.
  varieties: [standard, gyeongsang, jeolla]
g2p:
  dictionary: null
  model: mfa:korean_jamo_mfa@2.0.0
  phone_map: korean_mfa
recognizer:
  # Zeroth-Korean repeats its 3,000 sentences across speakers.
  least_kept: 0.85
  encoder: xls-r-300m
  frozen_layers: 0
  trained_layers: all
  head_width: 0
  speeds: [1.0]
  time_mask: 0.05
  epochs: 20
  batch_size: 8
  accumulate: 2
  learning_rate: 1.0e-4
  head_learning_rate: 1.0e-4
  warmup: 0.2
  patience: 5
  average: 1
mismatch:
  # The paper reports rates down to 1.6%.
  min_excess: 0.01
  paper: {baseline: recognizer, phones: vowels}
