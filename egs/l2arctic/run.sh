#!/usr/bin/env bash
recipe=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
exec "$recipe/../../run.sh" --recipe "$recipe" "$@"
