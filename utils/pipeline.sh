#!/usr/bin/env bash
# The one staged pipeline. This script says what each stage runs; `isogloss step` decides which stages are due.
set -euo pipefail
root=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
# shellcheck source=conf/cmd.sh
source "$root/conf/cmd.sh"

recipe=demo corpus='' standard_corpus='' workdir=${ISOGLOSS_WORKDIR:-} stage=0 stop_stage=report
analyses='' encoder='' conf='' set=() nj=1 ngpu=0 cmd=$default_cmd dry_run=false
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
  --ngpu N             GPUs to use (default: $ngpu)
  --cmd CMD            a Kaldi-style job launcher (default: $cmd)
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
  --standard-corpus="$standard_corpus" ${set[@]+"${set[@]/#/--set=}"})
if $dry_run; then exec isogloss step plan "${options[@]}"; fi

workdir=$(isogloss step workdir "${options[@]}")
# Jobs inherit this descriptor, so the lock on it lasts until the last of them ends.
exec 9>>"$workdir/exp/.lock"
resolved=$(isogloss step configure "${options[@]}")
recipe_dir='' launcher=()
eval "$resolved"
cd "$workdir"

# here LOG COMMAND...: run on this machine.
here() { isogloss step watch "exp/log/$1.log" isogloss launch "exp/log/$1.log" "${@:2}"; }

# queued LOG JOBS GPUS COMMAND...: run through --cmd, with JOB standing for each job's number and GPUS for each.
queued() {
  local log=exp/log/$1.JOB.log request=()
  if [[ $3 -gt 0 ]]; then request=(--gpu "$3"); fi
  isogloss step watch "$log" "${launcher[@]}" ${request[@]+"${request[@]}"} "JOB=1:$2" "$log" "${@:4}"
}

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
  queued embed "$nj" $((ngpu > 0)) isogloss step work embed JOB
  here archive isogloss step work archive
}

stage_landscape() {
  queued landscape 1 0 isogloss step work landscape
}

stage_g2p() {
  here g2p isogloss step work g2p
}

stage_train_recognizer() {
  queued cache_frames "$nj" $((ngpu > 0)) isogloss step work cache_frames JOB
  queued train_recognizer 1 "$ngpu" isogloss step work train_recognizer
}

stage_recognize() {
  queued decode "$nj" $((ngpu > 0)) isogloss step work decode JOB
  here transcribe isogloss step work transcribe
}

stage_mismatch() {
  queued mismatch 1 0 isogloss step work mismatch
}

stage_align() {
  if [[ $by_ctc == True ]]; then queued score_frames "$nj" $((ngpu > 0)) isogloss step work score_frames JOB; fi
  queued align 1 0 isogloss step work align
}

stage_quinphones() {
  queued embed_quinphones "$nj" $((ngpu > 0)) isogloss step work embed_quinphones JOB
  here archive_quinphones isogloss step work archive_quinphones
}

stage_probe() {
  queued probe 1 0 isogloss step work probe
}

stage_channel() {
  queued channel 1 0 isogloss step work channel
}

stage_channel_embed() {
  queued channel_embed "$nj" $((ngpu > 0)) isogloss step work channel_embed JOB
  here channel_archive isogloss step work channel_archive
}

stage_channel_phones() {
  queued channel_decode "$nj" $((ngpu > 0)) isogloss step work channel_decode JOB
  here channel_transcribe isogloss step work channel_transcribe
}

stage_features() {
  queued features "$nj" 0 isogloss step work features JOB
  here gather_features isogloss step work gather_features
}

stage_fhvae() {
  queued train_fhvae 1 "$ngpu" isogloss step work train_fhvae
  queued extract_latents "$nj" $((ngpu > 0)) isogloss step work extract_latents JOB
  here gather_latents isogloss step work gather_latents
}

stage_bottleneck() {
  queued train_bottleneck 1 "$ngpu" isogloss step work train_bottleneck
  queued extract_bottleneck "$nj" $((ngpu > 0)) isogloss step work extract_bottleneck JOB
  here gather_bottleneck isogloss step work gather_bottleneck
}

stage_ivectors() {
  queued ivectors 1 0 isogloss step work ivectors
}

# With GPUs, one job trains each system in turn on all of them.
stage_train_did() {
  queued train_did $((ngpu > 0 ? 1 : nj)) "$ngpu" isogloss step work train_did JOB
  here gather_did isogloss step work gather_did
}

stage_score_did() {
  queued score_did 1 0 isogloss step work score_did
}

stage_report() {
  here report isogloss step work report
}

due='' aside='' scratch='' by_ctc=''
while :; do
  next=$(isogloss step next "$due")
  eval "$next"
  [[ -n $due ]] || break
  "stage_$due"
done
isogloss step conclude
