#!/usr/bin/env bash
# Usage: download.sh OUT SETTINGS.json
exec python "$(dirname "${BASH_SOURCE[0]}")/synthesis.py" "$@"
