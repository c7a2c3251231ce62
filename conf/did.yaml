# Stages 12 and 13. docs/did.md describes the systems; `lexical` suits a corpus whose `text` is a recogniser's output.
systems: [ivector_svm, ivector_cosine, mfcc, fbank, z1, z2, ubnf, encoder, phonotactic]
# The share of labelled speakers that no system trains on. They choose epochs and settings, calibrate and fuse.
held_out: 0.15
# In training, a labelled utterance of data/dev counts as this many of data/train.
target_weight: 4
network:
  shape: {filters: [500, 500, 500, 3000], dense: [1500, 600]}
  # sgd is the paper's: plain, with the rate multiplied by 0.98 every 50,000 steps.
  optimizer: adam
  learning_rate: 1.0e-3
  batch_size: 32
  epochs: 20
  steps: 2000
  # How many of the best epochs are averaged.
  average: 3
  # Random segmentation: each batch is cut to one of these lengths, or else, in remainder_share of the batches, runs
  # from a random start to the end. Empty trains on whole utterances.
  segment_frames: [200, 300, 400, 500, 600, 700, 800, 900, 1000]
  remainder_share: 0
# The held-out speakers choose among these.
svm_c: [0.03, 0.3, 3]
phone_units: [0, 300]
word_units: [2000, 16000]
# Accuracy against the amount of labelled data: these systems also train on these shares of its speakers.
curves:
  systems: [mfcc, z1]
  shares: [0.25, 0.5]
bootstrap: 1000
