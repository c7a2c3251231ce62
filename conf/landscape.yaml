# Stage 3
folds: 5
# For vectors of audio that was not cleaned: a snippet with a smaller share of speech is skipped.
min_speech: 0.2
# Nested validation chooses among ridge classifiers on every layer and pooling of stage 2, with these penalties
# per dimension, and logistic regressions on the best of those.
ridge_penalty: [0.03, 0.1, 0.3, 1]
logistic_c: [0.01]
# How many classifiers it may average. 1 picks a single layer, pooling and classifier.
fusion: 8
bootstrap: 1000
# A variety with under three speakers cannot be tested on unheard ones. `map` gives it a place on the map and in the
# model all the same, from folds that share its speakers. That place may be a voice's or a microphone's.
thin_varieties: omit
# A control: deal the labels out to the speakers at random. The headline should fall to chance. The model stays true.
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
