# Defaults for the whole run. A recipe's conf/default.yaml overrides any key here or in the files beside this one.
title: Dialect corpus
analyses: [landscape]
# Whether to skip the analyses that stage 1 finds too few speakers for. A paper's protocol may run all the same.
only_supported: true
seed: 0
# True for a corpus of synthesised speech. Every report then says so.
synthetic: false
# Whether audio that needs a command, a resampler or a lossy codec is decoded once, into dump/audio: 230 MB an hour.
keep_decoded: true
# For a corpus that stage 0 cannot fetch: where to get it, and its layout. It is shown when --corpus is missing.
access: ""
