# Stage 11. It trains on the audio of data/train and data/dev, without labels.
shape: {layers: 2, width: 256, latent: 32}
discriminative_weight: 10
# Each epoch draws this many utterances for the table of s-vectors, and trains on their segments.
table_rows: 5000
batch_size: 256
learning_rate: 1.0e-3
# true lowers the rate to zero over the epochs, which suits short training.
decay: false
epochs: 140
# Steps an epoch. null is one pass over the drawn utterances.
steps: null
patience: 14
# Whether z1 and z2 arks hold the posterior's log-variance after its mean.
log_variance: true
# auto or fp32. On the CPU, auto trains with bf16 products where the processor has them, and extracts with int8.
precision: auto
