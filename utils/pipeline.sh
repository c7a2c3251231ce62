# shellcheck shell=bash disable=SC2154
# The one pipeline: the order of the steps, and the paths between them. It runs in the workdir.
# utils/run_stages.sh gives it the options, each setting as ${setting[KEY]}, and the functions and launchers used here.

decoded=()
if has keep_decoded true; then decoded=(--decoded dump/audio); fi
audio=("${decoded[@]}" --config "$config")
sharded=(--job "JOB/$nj" --ngpu "$ngpu" "${audio[@]}")

declare -A last_stage=([landscape]=3 [mismatch]=7 [probe]=9 [did]=12) unsupported=()
# needs ANALYSIS...: prints why none of them will run.
needs() {
  local analysis reason="the analyses do not include $1${2:+ or $2}"
  for analysis; do
    if has analyses "$analysis"; then reason=${unsupported[$analysis]:-}; fi
    [[ -n $reason ]] || return 0
  done
  echo "$reason"
}
runs() { [[ -z $(needs "$1") ]]; }
needs_system() { unless "did.systems has none that takes $1" has did.inputs "$1"; }
# Before stage 1, nothing is known to be lacking.
lacks() { [[ -f data/all/utt2spk && ! -e data/$1 ]]; }

if stage 0 download "${corpus:+--corpus gives the corpus}" \
  "$(unless "the recipe fetches nothing" test -e "$recipe/local/download.sh")"; then
  $local_cmd exp/log/download.log isogloss download "$recipe" downloads --config "$config"
fi

if stage 1 data; then
  if is_selected && [[ -n $corpus_problem ]]; then refuse "$corpus_problem"; fi
  $local_cmd exp/log/data.log \
    isogloss prepare "$recipe" "${corpus:-downloads}" data ${standard_corpus:+--standard-corpus "$standard_corpus"} \
    "${audio[@]}"
fi

if [[ -f data/supports ]]; then
  while read -r analysis answer why; do
    if ! $listing && is_selected && has analyses "$analysis"; then echo "  supports $analysis? $answer $why" >&2; fi
    # A run that stops short of an analysis is after what the earlier stages make.
    if [[ $answer == no: ]] && has only_supported true && ((stop_stage >= last_stage[$analysis])); then
      unsupported[$analysis]=$why
    fi
  done <data/supports
fi

no_audio=$(when "the corpus has no audio" lacks all/wav.scp)
no_did=$(needs did)
no_did=${no_did:-$(when "the corpus has too few speakers for a data/train" lacks train)}
no_did=${no_did:-$(when "the corpus has too few speakers for a data/test" lacks test)}
no_dictionary=$(has g2p.dictionary corpus && lacks lexicon.txt &&
  echo "there is no dictionary: give the corpus a lexicon.txt, or set g2p.dictionary (cmudict for English)" || true)
by_labels=false by_ctc=false
if has align.use_labels true && ! lacks all/labels.scp; then by_labels=true; fi
if runs probe && has align.aligner ctc && ! $by_labels; then by_ctc=true; fi

if stage 2 embed "$(needs landscape did)" "$(runs landscape || needs_system embeddings)" \
  "$(runs landscape || echo "$no_did")" "$no_audio"; then
  # Only the paper's protocol needs the audio as recorded.
  snippets=--cleaned-only
  if has analyses landscape && has landscape.paper.enabled true; then snippets=--snippets; fi
  $decode_cmd JOB=1:"$nj" exp/log/embed.JOB.log isogloss embed data/all dump/embed "$snippets" "${sharded[@]}"
fi

if stage 3 landscape "$(needs landscape)" "$no_audio"; then
  $cpu_cmd JOB=1:1 exp/log/landscape.JOB.log isogloss landscape data/all dump/embed exp/landscape --config "$config"
fi

if stage 4 g2p "$(needs mismatch probe)" \
  "$($by_ctc || unless "only mismatch and CTC alignment need it" runs mismatch)" \
  "$no_audio" "$(when "the corpus has no transcripts" lacks all/text)" "$no_dictionary"; then
  $local_cmd exp/log/g2p.log isogloss g2p-sets data exp/g2p --config "$config"
fi

no_sets=${off[g2p]:-$(sed -n 's/^ "skipped": "\(.*\)"$/\1/p' exp/g2p/results.json 2>/dev/null || true)}
recognizer=${setting[recognize.model]:-exp/recognizer/model}

if stage 5 train_recognizer "$no_sets" "${setting[recognize.model]:+recognize.model gives a ready one}"; then
  if ((nj > 1)); then
    $decode_cmd JOB=1:"$nj" exp/log/cache_frames.JOB.log \
      isogloss train-recognizer exp/g2p/train exp/g2p/dev exp/recognizer --cache-only "${sharded[@]}"
  fi
  $train_cmd JOB=1:1 exp/log/train_recognizer.JOB.log \
    isogloss train-recognizer exp/g2p/train exp/g2p/dev exp/recognizer --ngpu "$ngpu" "${audio[@]}"
fi

if stage 6 recognize "$(needs mismatch)" "$no_sets"; then
  posteriors=() scored=analysis
  if $by_ctc; then posteriors=(--posteriors); fi
  $decode_cmd JOB=1:"$nj" exp/log/recognize.JOB.log \
    isogloss recognize "$recognizer" exp/g2p/analysis exp/recognize/analysis "${posteriors[@]}" "${sharded[@]}"
  if [[ -d exp/g2p/test || ! -d exp/g2p/analysis ]]; then
    scored='test'
    $decode_cmd JOB=1:"$nj" exp/log/recognize_test.JOB.log \
      isogloss recognize "$recognizer" exp/g2p/test exp/recognize/test --canonical exp/g2p/test/phones \
      --reuse exp/recognize/analysis "${posteriors[@]}" "${sharded[@]}"
  fi
  link=exp/recognize/results.json
  [[ $(readlink "$link") == "$scored/results.json" ]] || now ln -sfn "$scored/results.json" "$link"
fi

if stage 7 mismatch "$(needs mismatch)" "$no_sets"; then
  $cpu_cmd JOB=1:1 exp/log/mismatch.JOB.log \
    isogloss mismatch exp/g2p/analysis exp/g2p/analysis/phones exp/recognize/analysis/text exp/mismatch \
    --ctm exp/recognize/analysis/ctm --lexicon exp/g2p/lexicon.txt --sets exp/g2p/results.json \
    --recognizer exp/recognize/results.json --sounds data/all --config "$config"
fi

if stage 8 align "$(needs probe)" "$no_audio" \
  "$($by_labels || when "the corpus has neither phone labels nor transcripts" lacks all/text)" \
  "$($by_labels || echo "$no_dictionary")" "$(when "$no_sets" $by_ctc)"; then
  words=()
  if has g2p.dictionary corpus && ! $by_labels; then words+=(--dictionary data/lexicon.txt); fi
  if ! lacks test && ! $by_labels; then words+=(--test data/test); fi
  if $by_ctc; then
    $decode_cmd JOB=1:"$nj" exp/log/align.JOB.log isogloss align data/all exp/align "${words[@]}" \
      --recognizer "$recognizer" --reuse exp/recognize/analysis "${sharded[@]}"
  else
    $cpu_cmd JOB=1:1 exp/log/align.JOB.log isogloss align data/all exp/align "${words[@]}" "${audio[@]}"
  fi
fi

if stage 9 quinphones "${off[align]}"; then
  $decode_cmd JOB=1:"$nj" exp/log/quinphones.JOB.log \
    isogloss quinphones data/all exp/align/ctm dump/quinphones "${sharded[@]}"
fi

if stage 9 probe "${off[align]}"; then
  questions=()
  if [[ -z ${setting[probe.questions]} && -f data/questions.hed ]]; then questions=(--questions data/questions.hed); fi
  $cpu_cmd JOB=1:1 exp/log/probe.JOB.log isogloss probe data/all dump/quinphones exp/probe \
    --alignment exp/align/results.json "${questions[@]}" --config "$config"
fi

target=(data/dev data/test)
if lacks dev; then target=(data/test); fi

if stage 10 channel "$(needs did)" "$(unless "channel.simulate is false" has channel.simulate true)" \
  "$no_did" "$no_audio"; then
  $cpu_cmd JOB=1:1 exp/log/channel.JOB.log isogloss channel "${target[@]}" dump/channel "${audio[@]}"
fi
if [[ -z ${off[channel]} ]]; then target=(dump/channel/data); fi

if stage 10 channel_embed "${off[channel]}" "$(needs_system embeddings)"; then
  $decode_cmd JOB=1:"$nj" exp/log/channel_embed.JOB.log \
    isogloss embed dump/channel/data dump/channel/embed --cleaned-only "${sharded[@]}"
fi

if stage 10 channel_phones "${off[channel]}" "$(needs_system phones)" "${off[recognize]}"; then
  $decode_cmd JOB=1:"$nj" exp/log/channel_phones.JOB.log \
    isogloss recognize "$recognizer" dump/channel/data dump/channel/phones/data "${sharded[@]}"
fi

if stage 10 features "$no_did" "$(needs_system features)" "$no_audio"; then
  $cpu_cmd JOB=1:"$nj" exp/log/features.JOB.log isogloss features data/train "${target[@]}" dump/features \
    --kind "${setting[did.kinds]// /,}" --test data/test --job "JOB/$nj" "${audio[@]}"
fi

if stage 11 fhvae "$no_did" "$(needs_system fhvae)" "$no_audio"; then
  $train_cmd JOB=1:1 exp/log/fhvae.JOB.log isogloss train-fhvae dump/features exp/fhvae --ngpu "$ngpu" --config "$config"
  $decode_cmd JOB=1:"$nj" exp/log/extract_fhvae.JOB.log \
    isogloss extract exp/fhvae/model dump/features exp/fhvae --job "JOB/$nj" --ngpu "$ngpu"
fi

if stage 11 bottleneck "$no_did" "$(needs_system bottleneck)" "$no_audio"; then
  $train_cmd JOB=1:1 exp/log/bottleneck.JOB.log \
    isogloss train-bottleneck dump/features exp/bottleneck --ngpu "$ngpu" --config "$config"
  $decode_cmd JOB=1:"$nj" exp/log/extract_bottleneck.JOB.log \
    isogloss extract exp/bottleneck/model dump/features exp/bottleneck --job "JOB/$nj" --ngpu "$ngpu"
fi

if stage 11 ivectors "$no_did" "$(when "the corpus brings its own" test -f data/ivectors.ark)" \
  "$(needs_system ivectors)" "$no_audio"; then
  $cpu_cmd JOB=1:1 exp/log/ivectors.JOB.log isogloss train-ivectors dump/features exp/ivectors --config "$config"
  $cpu_cmd JOB=1:1 exp/log/extract_ivectors.JOB.log isogloss extract exp/ivectors/model dump/features exp/ivectors
fi

# pass_on STAGE INPUT FOLDER: adds the stage's folder to $given, or else why it is off.
pass_on() {
  # Kaldi's launchers give the words to a shell.
  if [[ -z ${off[$1]} ]]; then given+=("--$2" "$3"); else given+=(--without "$2=${off[$1]//[\$\`\"\\]/}"); fi
}

if stage 12 train_did "$no_did"; then
  given=() jobs=$((ngpu > 0 ? num_nodes : nj))
  for name in features:dump/features fhvae:exp/fhvae bottleneck:exp/bottleneck; do
    if has did.inputs "${name%:*}"; then pass_on "${name%:*}" "${name%:*}" "${name#*:}"; fi
  done
  if [[ -f data/ivectors.ark ]]; then
    given+=(--ivectors data)
  elif has did.inputs ivectors; then
    pass_on ivectors ivectors exp/ivectors
  fi
  if has did.inputs embeddings; then pass_on embed embeddings dump/embed; fi
  if has did.inputs phones; then pass_on recognize phones exp/recognize/analysis; fi
  if [[ -z ${off[channel_embed]} ]]; then given+=(--channel-embeddings dump/channel/embed); fi
  if [[ -z ${off[channel_phones]} ]]; then given+=(--channel-phones dump/channel/phones/data); fi
  # With GPUs, each node takes its systems in turn, and trains each on all its GPUs.
  $cuda_cmd JOB=1:"$jobs" exp/log/train_did.JOB.log \
    isogloss train-did data exp/did "${given[@]}" --job "JOB/$jobs" --ngpu "$ngpu" --config "$config"
fi

if stage 13 score_did "$no_did"; then
  given=()
  if [[ -z ${off[channel]} ]]; then given=(--simulated-channel); fi
  $cpu_cmd JOB=1:1 exp/log/score_did.JOB.log isogloss fuse data exp/did exp/did "${given[@]}" --config "$config"
fi

# left_out STAGE FILE WHAT: has the report count the utterances in the file.
left_out() { if [[ -z ${off[$1]} ]]; then given+=(--left-out "$2=$3"); fi; }

if stage 14 report; then
  given=()
  pass_on landscape landscape exp/landscape
  pass_on mismatch mismatch exp/mismatch
  pass_on probe probe exp/probe
  pass_on score_did did exp/did
  if [[ -z ${off[mismatch]} ]]; then given+=(--clips exp/g2p/analysis); fi
  if [[ -f $recipe/published.yaml ]]; then given+=(--published "$recipe/published.yaml"); fi
  left_out embed dump/embed/dropped "not embedded"
  left_out embed dump/embed/cleaned/dropped "without speech"
  left_out train_recognizer exp/recognizer/dropped "not trained on"
  left_out recognize exp/recognize/analysis/dropped "not decoded"
  left_out mismatch exp/mismatch/dropped "not compared"
  left_out align exp/align/dropped "without phone times"
  left_out quinphones dump/quinphones/skipped "or chunks that are too short to probe"
  left_out quinphones dump/quinphones/dropped "whose chunks were not embedded"
  left_out channel dump/channel/dropped "that did not pass the simulated channel"
  left_out features dump/features/dropped "without frame-level features"
  left_out score_did exp/did/left_out "of data/test that were not scored"
  $local_cmd exp/log/report.log isogloss report data exp "${given[@]}" "${audio[@]}"
  now echo "Report: $workdir/exp/report.html"
fi
