# Stage 9, and `isogloss probe`
# The layer that is reported in full. auto is a VoxLingua107 model's own embedding, or two thirds of the way up.
layer: auto
# An HTS question file for the articulatory classes. null takes the corpus's questions.hed, or else PanPhon.
questions: null
k: 10
# auto takes a faster search for a large corpus, if a trial shows that it finds 97% of the exact neighbours.
search: auto
# Rarer features are dropped. The default protocol scales this down for a corpus of under 20,000 chunks.
min_instances: 200
# Of the paper's split.
test_share: 0.1
# The default protocol tests every chunk up to this many, and at least the paper's test set.
most_queries: 20000
bootstrap: 1000
