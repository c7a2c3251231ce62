"""Embed each utterance with a pretrained encoder.

OUT gets an archive for each layer and pooling, such as layer8_mean.{ark,scp}. With --snippets, OUT/cleaned gets the
same for the speech without its pauses, level, colour and bandwidth, which is what the default protocols use.

Example:
  isogloss embed data/test exp/vectors --encoder whisper-small --layers 6,8 --pooling mean,max
"""

from pathlib import Path

from isogloss.data.datadir import SOUNDS_FILE
from isogloss.encoders.settings import EmbedSettings
from isogloss.steps.arguments import DECODED, GPUS, JOB, alias, encoder_alias, flag, path
from isogloss.steps.step import Step


class Embed(Step):
    data, out = path("a Kaldi data dir; it needs only wav.scp"), path("gets the archives")
    snippets = flag("cut utterances to embed.snippet_seconds first")
    cleaned_only = flag("as --snippets, but write OUT/cleaned alone")
    encoder = encoder_alias("embed")
    layers = alias("embed.layers", "6,8|last|all", "layer N is transformers' hidden_states[N]")
    pooling = alias("embed.pooling", "mean,max,std,neurons,lid")
    precision = alias("embed.precision", "auto|fp32|bf16|int8")
    max_failed = alias("embed.max_failed", "SHARE", "of utterances that may fail")
    share, ngpu, decoded = JOB, GPUS, DECODED

    def declare(self) -> None:
        self.snippets = self.snippets or self.cleaned_only
        self.name = "embed" if self.snippets else "utterances"
        self.settings = self.setting(
            "embed", EmbedSettings, unused=() if self.snippets else ("snippet_seconds", "shortest_seconds")
        )
        self.inputs.audio("data", self.data)
        if self.cleaned_only:
            self.record("cleaned_only", True)
        if self.snippets:
            # The varieties decide the bandwidth, unless stage 1 has.
            self.inputs.consulted(self.data / SOUNDS_FILE)
            self.inputs.tables("data", self.data, SOUNDS_FILE if (self.data / SOUNDS_FILE).exists() else "utt2lang")
        self.inputs.encoder("encoder", self.settings.encoder)

    def compute(self) -> None:
        from isogloss.encoders.store_builder import StoreBuilder

        folders = self.output.scratch, self.output.reusable()
        self.builder = StoreBuilder(self.data, self.decoded, self.settings, self.snippets, *folders)
        self.builder.refuse_if_too_few(self.output.staging)
        if not self.cleaned_only:
            self.builder.add_recorded()
        if self.snippets:
            self.builder.add_cleaned()
        self.builder.compute(self.job)

    def write(self, staging: Path) -> None:
        self.builder.write(staging, self.out)
