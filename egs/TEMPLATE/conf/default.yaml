# Overrides only: the defaults, with their meanings, are in conf/ at the top of the repository.
title: TEMPLATE
analyses: [landscape]
# Your own settings for local/prepare.py.
corpus: {}
