# The paper's systems and settings, which need GPUs. Without audio, only words and released i-vectors are used.
title: MGB-3, five Arabic dialects
analyses: [did]
download:
  # The lists, words and i-vectors, without audio.
  base: https://github.com/qcri/dialectID/archive
  files: [3e38fb259a842c629643daf99a02073226527579.zip]
corpus:
  # true takes the released i-vectors even when there is audio to train an extractor on.
  released_ivectors: false
embed:
  encoder: xls-r-300m
  layers: [6, 9, 12, 15, 18]
  pooling: [mean]
did:
  systems: [ivector_svm, ivector_cosine, mfcc, fbank, z1, z2, ubnf, encoder, lexical]
  held_out: 0.1
  target_weight: 9
  network:
    optimizer: sgd
    batch_size: 4
    epochs: 80
    steps: 50000
    average: 1
    segment_frames: []
