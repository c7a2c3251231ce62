#!/usr/bin/env bash
# Runs every benchmark that needs no corpus, one after another. It fails if any misses a target.
set -euo pipefail
# shellcheck source=path.sh
source "$(dirname "${BASH_SOURCE[0]}")/../path.sh"
cd "$ISOGLOSS_ROOT"
utils/setup.sh bench
missed=()
for name in stages encoding fine_tuning mismatch probe features fhvae large_inputs; do
  echo "== $name"
  python "benchmarks/$name.py" || missed+=("$name")
done
if [[ ${#missed[@]} -gt 0 ]]; then
  echo "Missed a target: ${missed[*]}" >&2
  exit 1
fi
