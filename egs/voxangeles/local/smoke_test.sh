#!/usr/bin/env bash
# Runs the recipe from stage 1 to a report, on the corpus of fixture.py. Arguments go to the run.
set -euo pipefail
recipe=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
if [[ -f $recipe/../../path.sh ]]; then
  # shellcheck source=path.sh
  source "$recipe/../../path.sh"
  "$ISOGLOSS_ROOT/utils/setup.sh"
fi
scratch=$(mktemp -d)
python "$recipe/local/fixture.py" "$scratch/corpus"
isogloss run --recipe "$recipe" --corpus "$scratch/corpus" --workdir "$scratch/work" --encoder whisper-tiny "$@"
if [[ -s $scratch/work/data/dropped ]] || [[ $(<"$scratch/work/exp/results.json") == '{}' ]]; then
  echo "FAILED: utterances were dropped, or no analysis ran. See $scratch/work" >&2
  exit 1
fi
rm -r "$scratch"
echo PASSED
