title: Varieties of Austrian German
access: >-
  No public download is known: ask the authors of the quinphone paper for WASS, VSDS and GIDS. DIR holds their WAV
  files and HTS labels, and a speakers.csv as in egs/austrian/README.md.
analyses: [probe]
quinphones:
  encoder: voxlingua107-xls-r
  map_encoders: [voxlingua107-xls-r, voxlingua107-ecapa]
