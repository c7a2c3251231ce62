# Stage 2, and `isogloss embed`
encoder: whisper-small
# Numbers, `last` or `all`. Layer N is transformers' hidden_states[N].
layers: all
# mean, max or std of the layer's output over time; neurons is the mean activation inside its feed-forward block.
pooling: [mean, max, neurons]
# auto, fp32, bf16 or int8. auto takes the fastest that stays faithful to fp32; see docs/encoders.md.
precision: auto
# Stage 2 cuts utterances into snippets this long. A shorter utterance is one snippet.
snippet_seconds: 5
shortest_seconds: 0.1
max_failed: 0.05
