# Stage 8
# Take the corpus's own phone times where it has them. If false, they only measure the aligner.
use_labels: true
# The phone tier of TextGrids and ELAN files. null finds each speaker's own.
tier: null
# From the labels' phones to IPA, in turn.
phone_maps: []
silences: [sil, sp, spn, pau, "h#", brth, "<p:>"]
# For a corpus with only transcripts: mfa, or ctc for the phone recogniser.
aligner: mfa
# An acoustic model with the phones of stage 4: a file or mfa:NAME@VERSION. null trains one on the corpus.
mfa_model: null
# The stage fails if more than this share of utterances gets no times.
max_failed: 0.5
