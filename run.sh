#!/usr/bin/env bash
# Sets up on first use, then runs a recipe. See ./run.sh --help
set -euo pipefail
# shellcheck source=path.sh
source "$(dirname "${BASH_SOURCE[0]}")/path.sh"
exec "$ISOGLOSS_ROOT/utils/run_stages.sh" "$@"
