#!/usr/bin/env bash
# Takes the options of ./run.sh, locks the workdir, and goes through utils/pipeline.sh.
set -euo pipefail
root=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
# shellcheck source=conf/cmd.sh
source "$root/conf/cmd.sh"

# Prints the number and the name of each stage.
stages() { sed -nE 's/^ *if stage ([0-9]+) (\w+).*/\1 \2/p' "$root/utils/pipeline.sh"; }

recipe='' corpus='' standard_corpus='' workdir=${ISOGLOSS_WORKDIR:-} stage=0 stop_stage=10000 force=false
analyses='' encoder='' conf='' set=() unset=() nj=1 ngpu=0 num_nodes=1 cmd=$default_cmd dry_run=false
help_message="Usage: ./run.sh [options]
  --workdir DIR        gets data/, dump/ and exp/ (default: the recipe's folder; for \`isogloss run\`, the current one)
  --stage N|NAME       the first stage (default: $stage)
  --stop-stage N|NAME  the last stage (default: the last)
  --force true         redo those stages even where they are up to date
  --dry-run true       say how the corpus is read and which stages are due, and write nothing
  --nj N               jobs that share the encoding; one job already uses every core (default: $nj)
  --ngpu N             GPUs to use, on each node (default: $ngpu)
  --num-nodes N        machines that train together, with a scheduler in --cmd (default: $num_nodes)
  --cmd CMD            slurm, or any Kaldi-style job launcher (default: $cmd)
The workdir remembers these for later calls:
  --recipe NAME|DIR    a folder of egs/, or a recipe of your own (default: demo)
  --corpus DIR         where the corpus lies; it is only read
  --standard-corpus DIR  a separate corpus that trains the phone recogniser
  --analyses A,B       the analyses to run (default: the recipe's)
  --encoder NAME|DIR   a short name, a hub id or a folder (default: the recipe's)
  --conf NAME|FILE     YAML settings on top of the recipe's: a name in its conf/, or a file
  --set KEY=VALUE      one setting, such as embed.layers=6,8; may be repeated
  --unset KEY          forget a setting or a section; or corpus, standard-corpus, encoder, or all settings
Stages:
$(stages | paste -sd, | sed 's/,/, /g' | fold -sw 110 | sed 's/^/  /')"
# shellcheck source=utils/parse_options.sh
source "$root/utils/parse_options.sh"

refuse() {
  printf 'ERROR: %s\n' "$@" >&2
  exit 1
}

stage_number() {
  if [[ $1 =~ ^(-?)([0-9]{1,9})$ ]]; then echo "${BASH_REMATCH[1]}$((10#${BASH_REMATCH[2]}))" && return; fi
  local number name
  while read -r number name; do
    if [[ $name == "$1" ]]; then echo "$number" && return; fi
  done < <(stages)
  refuse "no stage $1. Give a number, or one of: $(stages | cut -d' ' -f2 | paste -sd' ')"
}

[[ $# -eq 0 ]] || refuse "unexpected argument '$1'. Options start with --; see ./run.sh --help"
stage=$(stage_number "$stage")
stop_stage=$(stage_number "$stop_stage")
((stage <= stop_stage)) || refuse "--stage $stage comes after --stop-stage $stop_stage. Swap them."
if [[ -n ${ISOGLOSS_ROOT:-} ]]; then "$ISOGLOSS_ROOT/utils/setup.sh"; fi

# The new settings wait here until the workdir is known to suit them.
draft=$(mktemp -d)
trap 'rm -rf "$draft"' EXIT
declare -A setting off
named=() up_to_date=() is_old_or_moved=false
resolved=$(isogloss configure "$draft" --recipe="$recipe" --corpus="$corpus" --standard-corpus="$standard_corpus" \
  --workdir="$workdir" --analyses="$analyses" --encoder="$encoder" --conf="$conf" "${set[@]/#/--set=}" \
  "${unset[@]/#/--unset=}" --nj="$nj" --ngpu="$ngpu" --num-nodes="$num_nodes" --cmd="$cmd")
eval "$resolved"

# What utils/pipeline.sh is written in. It is gone through twice: first only to list its commands, then to run them.

is_selected() { ((stage <= current && current <= stop_stage)); }

# stage NUMBER NAME [REASON...]: succeeds if the stanza applies. The first reason that is not empty turns it off.
stage() {
  current=$1
  local reason
  for reason in "${@:3}" ''; do [[ -z $reason ]] || break; done
  off["$2"]=$reason
  if [[ -n $reason ]] && is_selected; then
    if $listing; then list off "$2" "$reason"; else echo "stage $1 $2: off ($reason)" >&2; fi
  fi
  [[ -z $reason ]] && { is_selected || { $listing && ((current < stage)); }; }
}

# when REASON TEST..., unless REASON TEST...: print the reason if the test holds, or if it does not.
when() { if "${@:2}"; then echo "$1"; fi; }
unless() { "${@:2}" || echo "$1"; }

# has KEY VALUE...: whether a setting is, or lists, any of the values.
has() {
  local value
  for value in "${@:2}"; do [[ " ${setting[$1]} " != *" $value "* ]] || return 0; done
  return 1
}

# now COMMAND...: plain shell, which must not run while the commands are only listed.
now() { $listing || { up_to_date=() && "$@"; }; }

list() { printf '%s\0' "$current" "$@" $'\036' >&3; }

# submit [OPTION...] -- [JOB=1:N] LOG COMMAND...: run the command if its output is not up to date.
submit() {
  if $listing; then
    while [[ $1 != -- ]]; do shift; done
    list run "${@:2}"
  elif [[ -n ${up_to_date[0]:-} ]]; then
    echo "${up_to_date[0]}: up to date" >&2
    up_to_date=("${up_to_date[@]:1}")
  else
    isogloss submit --stage "$current" --force "$force" --cmd "$cmd" --ngpu "$ngpu" "$@"
  fi
}

# Light work, which is not worth a place in a queue; work on CPUs; on a GPU each; on all GPUs of a node; of all nodes.
local_cmd="submit --here --"
cpu_cmd="submit --"
decode_cmd="submit --gpu $((ngpu > 0)) --"
cuda_cmd="submit --gpu $ngpu --"
train_cmd="submit --gpu $ngpu --num-nodes $num_nodes --"

lock_workdir() {
  mkdir -p "$workdir/exp" || refuse "cannot make $workdir/exp. Give another --workdir."
  # Jobs inherit this descriptor, so the lock lasts until the last of them ends. Killed ones need a moment for that.
  exec 9>>"$workdir/exp/.lock"
  flock -w 3 9 || refuse "another run is using $workdir. Wait for it, or use another folder."
}

is_locked=false
if ! $dry_run && [[ -d $workdir/exp ]]; then
  lock_workdir
  is_locked=true
  if $is_old_or_moved; then isogloss adopt "$workdir"; fi
fi

if [[ -d $workdir ]]; then cd "$workdir"; else cd "$draft"; fi
listing=true config=exp/run.yaml
cmp -s "$config" "$draft/run.yaml" || config=$draft/run.yaml
# shellcheck source=utils/pipeline.sh
source "$root/utils/pipeline.sh" 3>"$draft/commands"
planned=$(isogloss plan "$draft/commands" --workdir "$workdir" --stage "$stage" --force "$force" \
  --forecast "$dry_run" "${named[@]/#/--named=}")
if $dry_run; then echo "$planned" && exit; fi
# The commands before the first that may be due, which need no Python each to tell so.
mapfile -t up_to_date <<<"$planned"

$is_locked || lock_workdir
cd "$workdir"
for file in run.yaml run.json; do
  if cmp -s "$draft/$file" "exp/$file"; then continue; fi
  cp "$draft/$file" "exp/.$file.tmp" || refuse "the disk of $workdir is full, or cannot be written. Fix that."
  mv "exp/.$file.tmp" "exp/$file"
done
rm -r "$draft"
listing=false config=exp/run.yaml
# shellcheck source=utils/pipeline.sh
source "$root/utils/pipeline.sh"
