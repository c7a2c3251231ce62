"""Pass audio through a simulated telephone line.

OUT gets the audio, and a data dir of it in OUT/data.

Example:
  isogloss channel data/dev data/test dump/channel --set channel.snr_db=20
"""

from pathlib import Path

from isogloss.did.features.settings import ChannelSettings
from isogloss.steps.arguments import DECODED, path, paths
from isogloss.steps.step import Step


class Channel(Step):
    data, out, decoded = paths("Kaldi data dirs with wav.scp"), path("gets audio/ and data/"), DECODED

    def declare(self) -> None:
        self.settings = self.setting("channel", ChannelSettings)
        self.max_failed = self.setting("features.max_failed", float)
        for number, data in enumerate(self.data):
            self.inputs.audio(f"data {number}", data, "utt2spk")

    def write(self, staging: Path) -> None:
        from isogloss.audio.utterances import load_utterances
        from isogloss.did.features.channel import simulate

        sets = [load_utterances(data, self.decoded) for data in self.data]
        simulate(sets, staging, self.out, self.settings, self.max_failed)
