# Stage 3
folds: 5
# A snippet with a smaller share of speech is skipped.
min_speech: 0.2
# Nested validation chooses among ridge classifiers on every layer and pooling of stage 2, with these penalties
# per dimension, and logistic regressions on the best of those.
ridge_penalty: [0.03, 0.1, 0.3, 1]
logistic_c: [0.01]
# How many classifiers it may average. 1 picks a single layer, pooling and classifier.
fusion: 8
bootstrap: 1000
# A control: deal the labels out to the speakers at random. The headline figure should fall to chance.
shuffle_labels: false
paper:
  enabled: true
  # `last` is the highest layer that stage 2 wrote.
  layer: last
  pooling: max
  c: 1.0
  test_share: 0.2
  # The file-name control has a class for each recording. A larger corpus gives it a random sample.
  most_recordings: 500
