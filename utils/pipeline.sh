#!/usr/bin/env bash
# The one staged pipeline. This script says what each stage runs; `isogloss step` decides which stages are due.
set -euo pipefail
root=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
# shellcheck source=conf/cmd.sh
source "$root/conf/cmd.sh"

recipe=demo corpus='' standard_corpus='' workdir=${ISOGLOSS_WORKDIR:-} stage=0 stop_stage=report
analyses='' encoder='' conf='' set=() nj=1 ngpu=0 num_nodes=1 cmd=$default_cmd dry_run=false
help_message="Usage: ./run.sh [options]
  --recipe NAME|DIR    a folder of egs/, or a recipe of your own (default: $recipe)
  --corpus DIR         where the corpus lies; it is only read
  --standard-corpus DIR  a separate corpus that trains the phone recogniser
  --workdir DIR        gets data/, dump/ and exp/ (default: the recipe's folder; for \`isogloss run\`, the current one)
  --stage N|NAME       the first stage: 0 download, 1 data, 2 embed, 3 landscape, 4 g2p,
                       5 train_recognizer, 6 recognize, 7 mismatch, 8 align, 9 probe,
                       10 features, 11 fhvae, 12 train_did, 13 score_did, 14 report (default: $stage)
  --stop-stage N|NAME  the last stage (default: $stop_stage)
  --analyses A,B       the analyses to run (default: the recipe's)
  --encoder NAME|DIR   a short name, a hub id or a folder (default: the recipe's)
  --conf NAME|FILE     YAML settings on top of the recipe's: a name in its conf/, or a file
  --set KEY=VALUE      one setting, such as embed.layers=6,8; may be repeated
  --nj N               jobs that share the encoding; one job already uses every core (default: $nj)
  --ngpu N             GPUs to use, on each node (default: $ngpu)
  --num-nodes N        machines that train together, with a scheduler in --cmd (default: $num_nodes)
  --cmd CMD            slurm, or any Kaldi-style job launcher (default: $cmd)
  --dry-run true       say which stages are due, and write nothing"
# shellcheck source=utils/parse_options.sh
source "$root/utils/parse_options.sh"
if [[ $# -gt 0 ]]; then
  echo "ERROR: unexpected argument '$1'. Options start with --; see ./run.sh --help" >&2
  exit 1
fi
if [[ -n ${ISOGLOSS_ROOT:-} ]]; then "$ISOGLOSS_ROOT/utils/setup.sh"; fi

options=(--recipe="$recipe" --corpus="$corpus" --workdir="$workdir" --stage="$stage" --stop-stage="$stop_stage"
  --analyses="$analyses" --encoder="$encoder" --conf="$conf" --nj="$nj" --ngpu="$ngpu" --cmd="$cmd"
  --num-nodes="$num_nodes" --standard-corpus="$standard_corpus" ${set[@]+"${set[@]/#/--set=}"})
if $dry_run; then exec isogloss step plan "${options[@]}"; fi

workdir=$(isogloss step workdir "${options[@]}")
# Jobs inherit this descriptor, so the lock on it lasts until the last of them ends.
exec 9>>"$workdir/exp/.lock"
resolved=$(isogloss step configure "${options[@]}")
recipe_dir='' launcher=() due='' aside='' scratch='' by_ctc='' report=''
eval "$resolved"
cd "$workdir"

# here LOG COMMAND...: run on this machine.
here() { isogloss step watch "exp/log/$1.log" isogloss launch "exp/log/$1.log" "${@:2}"; }

# queued WORK JOBS GPUS: run a piece of work through --cmd, as JOBS jobs with GPUS each.
queued() {
  local log=exp/log/$1.JOB.log request=() threads=()
  if [[ $3 -gt 0 ]]; then request=(--gpu "$3"); fi
  # No scheduler keeps local jobs from crowding the GPUs.
  if [[ $3 -gt 0 && (${launcher[0]##*/} == run.pl || ${launcher[1]:-} == launch) ]]; then request+=(--max-jobs-run "$ngpu"); fi
  # Kaldi's run.pl starts all jobs at once, and each would take every core.
  if [[ ${launcher[0]##*/} == run.pl ]]; then threads=("OMP_NUM_THREADS=$(($(nproc) > $2 ? $(nproc) / $2 : 1))"); fi
  env ${threads[@]+"${threads[@]}"} isogloss step watch "$log" "${launcher[@]}" ${request[@]+"${request[@]}"} \
    "JOB=1:$2" "$log" "$(command -v isogloss)" step work "$1" JOB
}

# sharded WORK: as --nj jobs, with a GPU each if there are any.
sharded() { queued "$1" "$nj" $((ngpu > 0)); }

# trained WORK: one network, on all GPUs of all nodes.
trained() {
  if [[ $num_nodes -gt 1 ]]; then
    isogloss step watch "exp/log/$1.JOB.log" isogloss step across "$1" "exp/log/$1.1.log" "${launcher[@]}"
  else
    queued "$1" 1 "$ngpu"
  fi
}

# direct WORK: light work, which is not worth a place in a queue.
direct() { here "$1" isogloss step work "$1"; }

# Each stage writes into $aside, which is moved into place once the stage is whole.
stage_download() {
  here download "$recipe_dir/local/download.sh" "$aside" "$scratch/recipe.json"
}

stage_data() {
  rm -rf "$scratch/listed"
  mkdir "$scratch/listed"
  here list "$recipe_dir/local/data.sh" "$corpus" "$scratch/listed" "$scratch/recipe.json"
  here data isogloss step work prepare
}

stage_embed() {
  sharded embed
  direct archive
}

stage_landscape() {
  queued landscape 1 0
}

stage_g2p() {
  direct g2p
}

stage_train_recognizer() {
  sharded cache_frames
  trained train_recognizer
}

stage_recognize() {
  sharded decode
  direct transcribe
}

stage_mismatch() {
  queued mismatch 1 0
}

stage_align() {
  if [[ $by_ctc == True ]]; then sharded score_frames; fi
  queued align 1 0
}

stage_quinphones() {
  sharded embed_quinphones
  direct archive_quinphones
}

stage_probe() {
  queued probe 1 0
}

stage_channel() {
  queued channel 1 0
}

stage_channel_embed() {
  sharded channel_embed
  direct channel_archive
}

stage_channel_phones() {
  sharded channel_decode
  direct channel_transcribe
}

stage_features() {
  queued features "$nj" 0
  direct gather_features
}

stage_fhvae() {
  trained train_fhvae
  sharded extract_latents
  direct gather_latents
}

stage_bottleneck() {
  trained train_bottleneck
  sharded extract_bottleneck
  direct gather_bottleneck
}

stage_ivectors() {
  queued ivectors 1 0
}

# With GPUs, each node takes its systems in turn, and trains each on all its GPUs.
stage_train_did() {
  queued train_did $((ngpu > 0 ? num_nodes : nj)) "$ngpu"
  direct gather_did
}

stage_score_did() {
  queued score_did 1 0
}

stage_report() {
  direct report
}

while [[ -n $due ]]; do
  "stage_$due"
  next=$(isogloss step next "$due")
  eval "$next"
done
if [[ -n $report ]]; then echo "Report: $report"; fi
