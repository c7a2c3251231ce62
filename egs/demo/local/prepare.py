"""Stage 1 of the demo: the synthesised corpus as a data dir."""

import shutil
from pathlib import Path

from isogloss.corpora.script import run_script
from isogloss.data.ctm import read_ctm
from isogloss.data.datadir import DataDir
from isogloss.data.sheets import read_sheet
from isogloss.settings import Section

# An invented island in the open Atlantic.
_PLACES = {
    "standard": "45.0 -30.0",
    "north_coast": "45.9 -30.8",
    "north_hill": "45.7 -29.6",
    "south_isle": "43.9 -29.2",
    "south_vale": "44.3 -30.4",
}


def prepare(corpus: Path, out: Path, _settings: Section) -> None:
    data = _list(corpus)
    data.tables["utt2place"] = {utterance: _PLACES[variety] for utterance, variety in data["utt2lang"].items()}
    data.write(out)
    standard, marks = _list(corpus / "standard"), read_ctm(corpus / "standard" / "phones.ctm")
    del standard.tables["text"]
    standard.tables["phones"] = {
        name: " ".join(mark.token for mark in utterance_marks) for name, utterance_marks in marks.items()
    }
    standard.write(out / "standard")
    shutil.copyfile(corpus / "lexicon.txt", out / "lexicon.txt")


def _list(corpus: Path) -> DataDir:
    sheet = read_sheet(corpus / "metadata.tsv", ("file", "speaker", "sex", "variety", "group", "text"))
    rows = {Path(row.cells["file"]).stem: row.cells for row in sheet}
    columns = {"utt2spk": "speaker", "utt2lang": "variety", "text": "text"}
    tables = {file: {name: row[column] for name, row in rows.items()} for file, column in columns.items()}
    tables["wav.scp"] = {name: str(corpus / row["file"]) for name, row in rows.items()}
    tables["labels.scp"] = dict.fromkeys(rows, str(corpus / "phones.ctm"))
    tables["spk2gender"] = {row["speaker"]: row["sex"] for row in rows.values()}
    tables["lang2group"] = {row["variety"]: row["group"] for row in rows.values()}
    return DataDir(tables)


if __name__ == "__main__":
    run_script(prepare, Section)
