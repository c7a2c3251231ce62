#!/usr/bin/env bash
# Runs every benchmark that needs no corpus, one after another. It fails if any misses a target.
set -euo pipefail
# shellcheck source=path.sh
source "$(dirname "${BASH_SOURCE[0]}")/../path.sh"
cd "$ISOGLOSS_ROOT"
names=(stages encoding embed_command fine_tuning mismatch probe features fhvae network large_inputs listing
  interval_coverage)
case ${*:-cpu} in
  cpu) ;;
  gpu) names=(gpu_encoding "embed_command --ngpu 1" "fine_tuning --ngpu 1" "network --ngpu 1") ;;
  *) echo "Usage: benchmarks/run.sh [gpu]" >&2 && exit 1 ;;
esac
utils/setup.sh bench
missed=()
for name in "${names[@]}"; do
  echo "== $name"
  read -r script options <<<"$name"
  # shellcheck disable=SC2086
  python "benchmarks/$script.py" $options || missed+=("$script")
done
if [[ ${#missed[@]} -gt 0 ]]; then
  echo "Missed a target: ${missed[*]}" >&2
  exit 1
fi
