"""An SVM on units of recognised phones."""

from pathlib import Path

from isogloss.data.tables import read_table
from isogloss.did.conditions import Condition
from isogloss.did.systems.base import Task, Trained
from isogloss.did.systems.tokens import train_on_texts


def train(task: Task, condition: Condition, _folder: Path) -> Trained:
    """The speakers that the recogniser trained on have no phones, and get none from the simulated channel."""
    phones = read_table(task.inputs["phones"] / "text")
    if simulated := task.inputs.get("channel_phones"):
        again = read_table(simulated / "text")
        phones |= {utterance: again.get(utterance, "") for utterance in task.target_domain & phones.keys()}
    return train_on_texts(task, condition, phones, task.settings.phone_units, of_words=False)
