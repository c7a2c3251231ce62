title: Speech Accent Archive, by first language
corpus:
  # first_language, or country: then the first language is the group.
  variety: first_language
  # First languages to keep. Empty keeps all.
  languages: []
  # Varieties with fewer speakers are excluded.
  min_speakers: 10
analyses: [landscape, mismatch, probe]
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
