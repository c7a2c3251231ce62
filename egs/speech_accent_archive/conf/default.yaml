title: Speech Accent Archive, by first language
access: >-
  Get rtatman/speech-accent-archive from Kaggle, which needs an account. DIR holds speakers_all.csv and recordings/.
corpus:
  # first_language, or country: then the first language is the group.
  variety: first_language
  # First languages to keep. Empty keeps all.
  languages: []
  # Varieties with fewer speakers are excluded.
  min_speakers: 10
analyses: [landscape, mismatch, probe, did]
g2p:
  dictionary: cmudict
  model: mfa:english_us_arpa
recognize:
  phone_map: english
mismatch:
  reference: english_usa
align:
  # MFA trains very slowly on utterances of half a minute.
  aligner: ctc
quinphones:
  map_encoders: [whisper-base, whisper-tiny]
# The rest sizes dialect identification for two cores.
channel:
  simulate: true
fhvae:
  shape: {layers: 1}
  batch_size: 128
  decay: true
  learning_rate: 2.0e-3
  epochs: 20
  steps: 300
bottleneck:
  shape: {context: 5, width: 256}
  components: 256
  epochs: 5
  steps: 300
ivectors: {components: 128, width: 100}
did:
  network:
    shape: {filters: [128, 128, 128, 512], dense: [256, 128]}
    epochs: 10
    steps: 120
    segment_frames: [200, 300, 400]
