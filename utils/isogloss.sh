#!/usr/bin/env bash
# Runs this checkout's `isogloss`, setting up first if need be.
set -euo pipefail
# shellcheck source=path.sh
source "$(dirname "${BASH_SOURCE[0]}")/../path.sh"
"$ISOGLOSS_ROOT/utils/setup.sh"
exec isogloss "$@"
