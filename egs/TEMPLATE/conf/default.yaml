# Overrides only: the defaults, with their meanings, are in conf/ at the top of the repository.
title: My corpus
# Your own settings for local/data.sh, which gets them as JSON.
corpus: {}
