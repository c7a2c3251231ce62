#!/usr/bin/env bash
# Usage: download.sh OUT SETTINGS.json
exec python -P -m isogloss.corpora.download "$@"
