title: Varieties of Austrian German
analyses: [probe]
quinphones:
  encoder: voxlingua107-xls-r
  map_encoders: [voxlingua107-xls-r, voxlingua107-ecapa]
