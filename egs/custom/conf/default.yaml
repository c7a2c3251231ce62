title: My corpus
access: DIR is a Kaldi data dir, audio with a table, or variety/speaker/file folders; see docs/own_corpus.md.
analyses: [landscape, mismatch, probe, did]
corpus:
  # The table, from the corpus's folder, or `folders` for none. null takes one named metadata, or else one that fits.
  table: null
  # The heading of each column, where it is not a usual one.
  columns: {file: null, variety: null, speaker: null, group: null, sex: null, age: null, session: null, split: null,
    text: null, channel: null, latitude: null, longitude: null, start: null, end: null, duration: null}
  # s, ms, min, samples or mm:ss. null takes it from the headings, or else seconds.
  time_unit: null
  # Cells that look like missing values and are not, such as [NA] for North America.
  not_missing: []
  # One name in two varieties is one person (shared), or two (per_variety). null asks.
  speakers: null
  # The TextGrid or ELAN tiers that hold utterances, such as [tx@*]. Empty takes them where that is clear.
  tiers: []
# Small networks, so that a first report takes minutes. The files in conf/ at the top have the papers' sizes.
fhvae:
  shape: {layers: 1, width: 128}
  batch_size: 128
  decay: true
  learning_rate: 3.0e-3
  epochs: 6
  steps: 200
did:
  systems: [mfcc, z1, encoder, phonotactic]
  network:
    shape: {filters: [64, 64, 64, 256], dense: [128]}
    learning_rate: 3.0e-3
    epochs: 5
    steps: 100
    average: 2
    segment_frames: [200]
  curves: {systems: []}
