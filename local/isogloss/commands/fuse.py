"""Calibrate and fuse dialect identification systems on their held-out speakers, and score the test set.

OUT gets <condition>/<system>/scores, the fusion's among them, and results.json. Give it the seed and the did
settings that trained the systems.

Example:
  isogloss fuse data exp/did exp/did
"""

from argparse import ArgumentParser
from pathlib import Path

from isogloss.did.features.settings import ChannelSettings
from isogloss.did.settings import DidSettings
from isogloss.did.system_table import SYSTEMS
from isogloss.steps.arguments import (
    add_paths,
    add_setting,
)
from isogloss.steps.conditions import DATA_HELP, declare_conditions
from isogloss.steps.inputs import LABEL_TABLES
from isogloss.steps.step import Step


class Fuse(Step):
    data: Path
    trained: Path
    simulated_channel: bool

    @staticmethod
    def add_arguments(parser: ArgumentParser) -> None:
        add_paths(parser, data=DATA_HELP, trained="a folder of `isogloss train-did`", out="it may be that folder")
        add_setting(parser, "--systems", "did.systems", "A,B", "by default all that were trained")
        about = "record that dev and test went through `isogloss channel`, with the settings under `channel`"
        parser.add_argument("--simulated-channel", action="store_true", help=about)

    def declare(self) -> None:
        found = [system for system in SYSTEMS if (self.trained / "poor" / system).exists()]
        if found and ("did", "systems") not in self.conf.given:
            self.conf.set("did.systems", found, str(self.trained))
        self.name, self.seed = "score_did", declare_conditions(self, self.data)
        self.settings = self.setting(
            "did", DidSettings, DidSettings.model_fields.keys() - {"systems", "curves", "bootstrap"}
        )
        self.channel = self.setting("channel", ChannelSettings) if self.simulated_channel else None
        for part in ("all", "test"):
            self.inputs.tables(f"data/{part}", self.data / part, *LABEL_TABLES, "utt2dur")
        names = ("*.raw_scores", "unscored", "skipped")
        self.inputs.folder(
            "trained", self.trained, *(f"**/{s}/{name}" for s in self.settings.systems for name in names)
        )

    def write(self, staging: Path) -> None:
        from isogloss.did.evaluation import evaluate

        results = evaluate(self.data, self.trained, staging, self.settings, self.seed)
        self.write_results({**results, "simulated_channel": self.channel and self.channel.model_dump()})
