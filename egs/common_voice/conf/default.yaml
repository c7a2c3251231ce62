title: Common Voice, by accent
access: >-
  Get a locale from the Mozilla Data Collective, which needs an account, and unpack it.
  DIR is the folder with validated.tsv and clips/.
analyses: [landscape]
corpus:
  # accents, or variant (release 13 and later).
  variety: accents
  min_speakers: 20
  # A few people have recorded thousands of clips.
  most_per_speaker: 20
embed:
  layers: [4, 6, 8, 10, 12]
