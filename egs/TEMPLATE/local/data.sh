#!/usr/bin/env bash
# Usage: data.sh CORPUS OUT SETTINGS.json
# Lists CORPUS as a Kaldi data dir in OUT. It needs wav.scp, utt2spk and utt2lang, in any order.
# This one expects CORPUS/<variety>/<speaker>/<name>.wav, with names free of spaces. Rewrite it for your corpus.
set -euo pipefail
shopt -s nullglob
corpus=$1 out=$2

for audio in "$corpus"/*/*/*.wav; do
  IFS=/ read -r variety speaker file <<<"${audio#"$corpus"/}"
  utterance=$speaker-$variety-${file%.wav}
  echo "$utterance $audio" >>"$out/wav.scp"
  echo "$utterance $speaker" >>"$out/utt2spk"
  echo "$utterance $variety" >>"$out/utt2lang"
done
