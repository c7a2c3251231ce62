# Stage 11, unless the corpus brings its own i-vectors.
components: 2048
width: 400
iterations: 5
# The extractor trains on pieces this long.
training_frames: 1000
