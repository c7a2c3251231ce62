"""Embed each utterance with a pretrained encoder.

OUT gets an archive for each layer and pooling, such as layer8_mean.{ark,scp}.

Example:
  isogloss embed data/test exp/vectors --encoder whisper-small --layers 6,8 --pooling mean,max
"""

from argparse import ArgumentParser
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss.encoders.settings import EmbedSettings
from isogloss.steps.arguments import (
    add_decoded,
    add_gpus,
    add_jobs,
    add_paths,
    add_setting,
)
from isogloss.steps.step import Step

if TYPE_CHECKING:
    from isogloss.encoders.store_builder import StoreBuilder


class Embed(Step):
    data: Path
    snippets: bool

    @staticmethod
    def add_arguments(parser: ArgumentParser) -> None:
        add_paths(parser, data="a Kaldi data dir; it needs only wav.scp", out="gets the archives")
        parser.add_argument("--snippets", action="store_true", help="cut utterances to embed.snippet_seconds first")
        add_setting(parser, "--encoder", "embed.encoder", "NAME|DIR", "a short name, a hub id or a folder")
        add_setting(parser, "--layers", "embed.layers", "6,8|last|all", "layer N is transformers' hidden_states[N]")
        add_setting(parser, "--pooling", "embed.pooling", "mean,max,std,neurons,lid")
        add_setting(parser, "--precision", "embed.precision", "auto|fp32|bf16|int8")
        add_setting(parser, "--max-failed", "embed.max_failed", "SHARE", "of utterances that may fail")
        add_decoded(parser)
        add_jobs(parser)
        add_gpus(parser)

    def declare(self) -> None:
        self.name = "embed" if self.snippets else "utterances"
        self.settings = self.setting(
            "embed", EmbedSettings, unused=() if self.snippets else ("snippet_seconds", "shortest_seconds")
        )
        self.inputs.audio("data", self.data)
        self.inputs.encoder("encoder", self.settings.encoder)

    @cached_property
    def builder(self) -> StoreBuilder:
        from isogloss.encoders.store_builder import StoreBuilder

        folders = self.output.scratch, self.output.reusable()
        return StoreBuilder(self.data, self.decoded, self.settings, self.snippets, *folders)

    def compute(self) -> None:
        self.builder.refuse_if_too_few(self.output.staging)
        self.builder.extraction.compute(self.job)

    def write(self, staging: Path) -> None:
        self.builder.write(staging, self.out)
