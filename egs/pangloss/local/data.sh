#!/usr/bin/env bash
# Usage: data.sh CORPUS OUT SETTINGS.json
exec python -P -m isogloss.corpora.pangloss "$@"
