#!/usr/bin/env bash
# Sets up, then runs the tests. Arguments go to pytest.
set -euo pipefail
# shellcheck source=path.sh
source "$(dirname "${BASH_SOURCE[0]}")/../path.sh"
cd "$ISOGLOSS_ROOT"
utils/setup.sh dev
# Two workers share the cores, so idle OpenMP threads must not spin.
OMP_WAIT_POLICY=passive exec python -m pytest -n 2 --dist loadgroup "$@"
