# Stage 6
# A ready recogniser in place of stage 5: a CTC phone model from the hub or a folder, or another run's model folder.
model: null
# From the recogniser's tokens to the phones of stage 4: english, korean_mfa, arpabet, or a file.
phone_map: null
# Also gives the PER under this map, such as timit39.
scoring_map: null
# Longer utterances are decoded in overlapping windows.
window_seconds: 20
precision: auto
max_failed: 0.05
