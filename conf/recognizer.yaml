# Stage 5
# Without a standard corpus, the recogniser trains on the corpus's own training speakers: of the reference, or all.
varieties: reference
# Training gives up sentences that are also tested or analysed, until only this share of its utterances is left.
# Its other sentences are then kept out of the test and the analysis.
least_kept: 0.5
encoder: whisper-small
# The frozen layers run once, and their output is cached. auto is half of the encoder.
frozen_layers: auto
# How many layers above them are fine-tuned, or all. Any higher ones are dropped.
trained_layers: 1
# Channels of the convolution before the output layer. 0 leaves it out.
head_width: 512
# The number of sentencepiece units over phones. 0 keeps one token for each phone.
units: 0
# Each epoch takes each utterance at one of these speeds.
speeds: [0.85, 0.92, 1.0, 1.08, 1.15]
dropout: 0.1
# The share of frames that training masks.
time_mask: 0
epochs: 25
# Utterances in a batch, and batches in an update.
batch_size: 4
accumulate: 1
learning_rate: 1.0e-4
head_learning_rate: 4.0e-4
# The rates rise over this share of the steps, then fall to zero.
warmup: 0.1
# Stop after this many epochs without a better dev loss, or null.
patience: null
# The model is the mean of this many epochs, those with the lowest dev PER.
average: 10
# auto, fp32 or bf16. auto trains in mixed precision where the hardware has bf16.
precision: auto
# The stage fails if more than this share of utterances is unusable.
max_failed: 0.2
