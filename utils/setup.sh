#!/usr/bin/env bash
# Makes .venv match the pinned requirements. When it already does, this returns at once.
# Usage: utils/setup.sh [dev] [bench]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The path counts too: a moved checkout needs its scripts rewritten.
wanted="$PWD $(cat .python-version pyproject.toml constraints.txt | cksum)"
current=true
for part in base "$@"; do
  stamp=.venv/isogloss-$part
  if [[ ! -x .venv/bin/python || ! -f $stamp || $(<"$stamp") != "$wanted" ]]; then current=false; fi
done
if $current; then exit 0; fi

echo "Setting up $PWD/.venv (once; a few minutes)" >&2
# Within the checkout, pyenv's python3 would insist on the version that is yet to be installed.
python=$(cd / && python3 -c 'import sys; print(sys.executable)')
"$python" utils/bootstrap.py "$@"
for part in base "$@"; do echo "$wanted" >".venv/isogloss-$part"; done
