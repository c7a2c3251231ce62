"""An SVM on units of the words in `text`."""

from pathlib import Path

from isogloss.data.tables import read_table
from isogloss.did.conditions import Condition
from isogloss.did.systems.base import Task, Trained
from isogloss.did.systems.tokens import train_on_texts


def train(task: Task, condition: Condition, _folder: Path) -> Trained:
    paths = filter(Path.exists, (task.data / part / "text" for part in ("train", "dev", "test")))
    texts = {utterance: text for path in paths for utterance, text in read_table(path).items()}
    return train_on_texts(task, condition, texts, task.settings.word_units, of_words=True)
