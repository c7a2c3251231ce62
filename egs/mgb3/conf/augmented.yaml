# The authors' best recipe for MFCC and FBANK: speed and volume perturbation, and random segmentation.
features:
  speeds: [0.9, 1.0, 1.1]
  volumes: [0.125, 1.0, 2.0]
did:
  network:
    segment_frames: [200, 300, 400, 500, 600, 700, 800, 900, 1000]
    remainder_share: 0.18
