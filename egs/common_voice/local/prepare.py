"""One locale of Common Voice: validated.tsv and clips/."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from pydantic import PositiveInt

from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.labels import label_id, safe_ids
from isogloss.data.sheets import read_sheet
from isogloss.errors import IsoglossError
from isogloss.settings import Section

# Releases join labels with a bare comma or a bar. A comma inside a label has a space after it, or brackets around it.
_BETWEEN_LABELS = re.compile(r"\||,(?! )(?![^()]*\))")
_SPEAKER_LETTERS = 16


class Settings(Section):
    variety: Literal["accents", "variant"]
    min_speakers: PositiveInt
    most_per_speaker: PositiveInt


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    table, column = _table(corpus), settings.variety
    needed = ("client_id", "path", "sentence", column)
    rows = [row.cells for row in read_sheet(table, needed, other_names={"accent": "accents"}, quoted=False)]
    variety_of = safe_ids(row[column] for row in rows)
    speakers = Counter(variety for variety, _ in {(variety_of[row[column]], row["client_id"]) for row in rows})
    labels = {cell: _labels(cell, variety_of) for cell in variety_of}
    listing, taken = Listing(), Counter[str]()
    for row in sorted(rows, key=lambda row: row["path"]):
        speaker, variety = label_id(row["client_id"][:_SPEAKER_LETTERS]), variety_of[row[column]]
        clip = table.parent / "clips" / f"{Path(row['path']).stem}{Path(row['path']).suffix or '.mp3'}"
        utterance = f"{speaker}-{label_id(clip.stem)}"
        if not row[column] or not speaker:
            listing.excluded[utterance] = f"it has no client_id or no {column}"
        elif len(labels[row[column]]) > 1:
            listing.excluded[utterance] = f"it has several {column}: {' | '.join(labels[row[column]])}"
        elif speakers[variety] < settings.min_speakers:
            listing.excluded[utterance] = f"{variety} has fewer speakers than corpus.min_speakers"
        elif taken[speaker] >= settings.most_per_speaker:
            listing.excluded[utterance] = "its speaker already has corpus.most_per_speaker clips"
        else:
            taken[speaker] += 1
            sex = {"male": "m", "female": "f"}.get(row.get("gender", "").partition("_")[0])
            listing.add(utterance, speaker, variety, clip, text=row["sentence"], spk2gender=sex)
    listing.write(out, f"{table} has no usable clips. Lower corpus.min_speakers, or change corpus.variety.")


def _labels(cell: str, cells: Collection[str]) -> list[str]:
    """A comma and a space part two labels only if each also stands alone in some row."""
    typed = cell.split(", ")
    parts = typed if all(part in cells for part in typed) else _BETWEEN_LABELS.split(cell)
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def _table(corpus: Path) -> Path:
    found = [path for depth in range(3) for path in sorted(corpus.glob(f"{'*/' * depth}validated.tsv"))]
    if len(found) != 1:
        raise IsoglossError(f"{corpus} holds {len(found)} validated.tsv files. Give --corpus one locale's folder.")
    return found[0]


if __name__ == "__main__":
    run_script(prepare, Settings)
