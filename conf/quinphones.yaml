# Stage 9: the chunks and their embeddings
# In each chunk.
phones: 5
encoder: whisper-small
# Each is pooled by its mean. A VoxLingua107 model also gives its own embedding.
layers: all
precision: auto
# Encoders of whole utterances, for the t-SNE figure. Without any, it shows the mean of each utterance's chunks.
map_encoders: []
max_failed: 0.05
