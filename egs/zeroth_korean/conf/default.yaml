title: A Korean phone recogniser
analyses: [mismatch]
# It trains a recogniser, and claims nothing of varieties.
only_supported: false
download:
  base: https://www.openslr.org/resources/40
  files: [zeroth_korean.tar.gz]
g2p:
  dictionary: null
  model: mfa:korean_jamo_mfa@2.0.0
  phone_map: korean_mfa
recognizer:
  least_kept: 0.85
  speeds: [1.0]
  epochs: 10
  average: 3
