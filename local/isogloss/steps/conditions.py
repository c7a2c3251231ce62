"""What decides the speakers of each condition, for both `train-did` and `fuse`."""

from pathlib import Path

from isogloss.steps.inputs import LABEL_TABLES
from isogloss.steps.step import Step

DATA_HELP = "a folder with the data dirs train, test and perhaps dev, as `isogloss prepare` writes it"


def declare_conditions(step: Step, data: Path) -> int:
    """Gives the seed."""
    step.setting("did.held_out", float)
    for part in ("train", "dev"):
        step.inputs.tables(f"data/{part}", data / part, *LABEL_TABLES)
    step.inputs.tables("data/test", data / "test", "utt2spk")
    return step.take_seed()
