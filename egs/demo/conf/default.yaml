title: Demo, a standard and four planted dialects
synthetic: true
analyses: [landscape, mismatch, probe, did]
download:
  voices: 20
  # For each voice in each variety.
  sentences: 8
  # The separate corpus that trains the phone recogniser.
  standard_voices: 20
  standard_sentences: 20
  seed: 0
data:
  # The voices are variants of one synthesiser, and some sound much alike.
  match_voices: false
recognizer:
  encoder: whisper-base
  frozen_layers: 2
  trained_layers: 0
  speeds: [1.0]
  head_width: 256
  head_learning_rate: 1.0e-3
  average: 5
  time_mask: 0.05
  epochs: 12
quinphones:
  encoder: whisper-base
channel:
  simulate: true
fhvae:
  shape: {layers: 1, width: 128}
  batch_size: 128
  decay: true
  learning_rate: 3.0e-3
  epochs: 6
  steps: 200
did:
  # The i-vector systems would install MFA.
  systems: [mfcc, z1, z2, encoder, phonotactic]
  network:
    shape: {filters: [64, 64, 64, 256], dense: [128]}
    learning_rate: 3.0e-3
    epochs: 5
    steps: 100
    average: 2
    segment_frames: [200]
  curves: {systems: []}
