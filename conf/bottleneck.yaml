# Stage 11. A network learns each frame's best Gaussian from `context` frames on either side.
shape: {context: 10, width: 1024, bottleneck: 40}
components: 1024
learning_rate: 1.0e-3
epochs: 20
steps: 1000
