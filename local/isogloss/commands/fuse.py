"""Calibrate and fuse dialect identification systems on their held-out speakers, and score the test set.

OUT gets <condition>/<system>/scores, the fusion's among them, and results.json. Give it the seed and the did
settings that trained the systems.

Example:
  isogloss fuse data exp/did exp/did
"""

from pathlib import Path

from isogloss.did.features.settings import ChannelSettings
from isogloss.did.settings import DidSettings
from isogloss.did.system_table import SYSTEMS
from isogloss.steps.arguments import alias, flag, path
from isogloss.steps.conditions import DATA_HELP, declare_conditions
from isogloss.steps.step import Step

_FILES = ("*.raw_scores", "unscored", "skipped")


class Fuse(Step):
    data, trained, out = path(DATA_HELP), path("a folder of `isogloss train-did`"), path("it may be that folder")
    systems = alias("did.systems", "A,B", "by default all that were trained")
    simulated_channel = flag("record that dev and test went through `isogloss channel`, with its settings")

    def declare(self) -> None:
        found = [system for system in SYSTEMS if (self.trained / "poor" / system).exists()]
        if found and ("did", "systems") not in self.conf.given:
            self.conf.set("did.systems", found, str(self.trained))
        self.name, self.seed = "score_did", declare_conditions(self, self.data)
        for_training = DidSettings.model_fields.keys() - {"systems", "curves", "bootstrap"}
        self.settings = self.setting("did", DidSettings, unused=for_training)
        self.channel = self.setting("channel", ChannelSettings) if self.simulated_channel else None
        for part in ("all", "train", "dev", "test"):
            self.inputs.confounds(f"data/{part}", self.data / part)
        patterns = [f"**/{system}/{name}" for system in self.settings.systems for name in _FILES]
        self.inputs.folder("trained", self.trained, *patterns)

    def write(self, staging: Path) -> None:
        from isogloss.did.evaluation import evaluate

        results = evaluate(self.data, self.trained, staging, self.settings, self.seed)
        self.write_results({**results, "simulated_channel": self.channel and self.channel.model_dump()})
