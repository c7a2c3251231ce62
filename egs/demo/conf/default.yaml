title: Demo, a standard and four planted dialects
synthetic: true
download:
  voices: 20
  # For each voice in each variety.
  sentences: 8
