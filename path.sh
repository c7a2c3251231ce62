# shellcheck shell=bash
# Source this file to put `isogloss`, its Python and utils/ on PATH.
ISOGLOSS_ROOT=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]:-$0}")" && pwd -P)
export ISOGLOSS_ROOT PATH="$ISOGLOSS_ROOT/.venv/bin:$ISOGLOSS_ROOT/utils:$PATH"
