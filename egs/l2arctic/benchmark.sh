#!/usr/bin/env bash
# Prints how well a phone recogniser agrees with the experts. Further options go to `isogloss recognize`.
set -euo pipefail
[[ $# -ge 3 ]] || { echo "Usage: benchmark.sh CORPUS MODEL WORKDIR [OPTION...]" >&2 && exit 1; }
recipe=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
corpus=$1 model=$2 workdir=$3
"$recipe/run.sh" --corpus "$corpus" --workdir "$workdir" --stop-stage data
# shellcheck source=path.sh
source "$recipe/../../path.sh"
isogloss recognize "$model" "$workdir/data/all" "$workdir/exp/heard" --canonical "$workdir/data/all/phones" \
  --decoded "$workdir/dump/audio" "${@:4}"
python "$recipe/local/agreement.py" "$workdir/data" "$workdir/exp/heard/text"
