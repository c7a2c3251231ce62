# Stage 7, and `isogloss mismatch`
# The variety that the others are compared with. If it is `standard` and the corpus has no such variety, the standard
# corpus's test speakers stand in.
reference: standard
false_discovery_rate: 0.05
# A phone is tested only if this many speakers of each of the two varieties say it.
min_speakers: 4
# A finding's rate must exceed the reference's by this much, within its context.
min_excess: 0.05
# For each finding.
examples: 5
paper:
  # The matrix that stands for standard speech: the reference's, or the recognizer's on its test set.
  baseline: reference
  # all, or vowels.
  phones: all
  p_value: 0.001
  min_count: 5
  # A pair is excluded if it is more than this share of its row in the baseline.
  excluded_above: 0.05
