"""`isogloss g2p`: the canonical phones of a data dir's text, or of a list of words."""

import itertools
from collections import Counter
from pathlib import Path

from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir
from isogloss.data.dropped import record_dropped
from isogloss.data.tables import Table, write_table
from isogloss.errors import IsoglossError
from isogloss.phones.pronouncer import Pronouncer
from isogloss.runtime.text import read_saved_text


def transcribe_data_dir(path: Path, pronouncer: Pronouncer, out: Path) -> None:
    """`out` becomes a data dir of the utterances that have phones. Its text holds the words as they were looked up."""
    data = load_data_dir(path, needed=("text",))
    words, phones = _transcribe(data["text"], pronouncer, out)
    DataDir(data.tables | {"text": words, "phones": phones}).subset(phones).write(out)


def transcribe_word_list(path: Path, pronouncer: Pronouncer, out: Path) -> None:
    """Each line is its own key, with _ for any space."""
    entries = {"_".join(words): line for line in read_saved_text(path).text.split("\n") if (words := line.split())}
    if not entries:
        raise IsoglossError(f"{path}:1: no words. Write one on each line.")
    write_table(out / "phones", _transcribe(entries, pronouncer, out)[1])


def _transcribe(texts: Table, pronouncer: Pronouncer, out: Path) -> tuple[Table, Table]:
    words = {key: pronouncer.words(text) for key, text in texts.items()}
    found = pronouncer.pronounce(counts := Counter(itertools.chain(*words.values())))
    found.write(out, counts)
    dropped = {key: reason for key, spoken in words.items() if (reason := found.why_unusable(spoken))}
    record_dropped(out / "dropped", dropped, len(texts), max_fraction=1)
    kept = words.keys() - dropped.keys()
    return {key: " ".join(words[key]) for key in kept}, {key: found.phones(words[key]) for key in kept}
