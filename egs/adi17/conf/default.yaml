title: ADI-17, the Arabic of 17 countries
access: >-
  The lists are at github.com/swshon/arabic-dialect-identification, and the MGB-5 organisers give out the audio.
  DIR is a copy of that repository, with WAV files named by video or by segment anywhere under it.
analyses: [did]
data:
  # Many of the videos are no longer online.
  max_failed: 0.5
embed:
  encoder: xls-r-300m
  layers: [12, 18]
  pooling: [mean]
did:
  systems: [fbank, encoder]
  held_out: 0.05
  target_weight: 10
  network: {batch_size: 64, epochs: 40, steps: 10000}
  curves: {systems: []}
