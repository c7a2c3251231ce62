#!/usr/bin/env bash
# Usage: data.sh CORPUS OUT SETTINGS.json
exec python "$(dirname "${BASH_SOURCE[0]}")/prepare.py" "$@"
