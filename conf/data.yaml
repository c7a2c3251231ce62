# Stage 1
# Shares of each variety's speakers. The landscape uses its own folds over data/all.
splits: {train: 0.7, dev: 0.1, test: 0.2}
# The audit warns of varieties with fewer speakers.
few_speakers: 5
# Whether speakers who sound like one person count as one. Copies of a recording always do.
match_voices: true
# left or right, for recordings whose channels hold different speech where nothing says whose each is.
channel: null
# The stage fails if more than this share of utterances, and more than three, are unusable.
max_failed: 0.05
