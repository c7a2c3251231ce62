"""WASS, VSDS and GIDS: WAV files and HTS labels, with a table that says whose speech each folder holds."""

import shutil
from pathlib import Path

from isogloss.corpora.files import files_in
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.labels import label_id
from isogloss.data.sheets import read_sheet
from isogloss.errors import IsoglossError
from isogloss.settings import Section


def prepare(corpus: Path, out: Path, _settings: Section) -> None:
    """A speaker of two varieties has two rows. `files` is an optional pattern, for varieties that share a folder."""
    sheet, listing = corpus / "speakers.csv", Listing()
    claimed: dict[Path, int] = {}
    for line, cells in read_sheet(sheet, ("folder", "speaker", "variety"), ("sex", "files")):
        speaker, variety = label_id(cells["speaker"]), label_id(cells["variety"])
        sex = {"m": "m", "f": "f", "w": "f"}.get(cells.get("sex", "")[:1].lower())
        folder = corpus / cells["folder"].replace("\\", "/")
        audio = [path for path in files_in(folder, [".wav"]) if Path(path.stem).match(cells.get("files") or "*")]
        if not (speaker and variety and cells["folder"] and audio):
            raise IsoglossError(f"{sheet}:{line}: give a speaker, a variety, and a folder that holds WAV files.")
        # Mono and full-context labels give the same phones, so either will do.
        labels = {path.stem: path for path in files_in(folder, [".lab"])}
        for path in audio:
            utterance = f"{speaker}-{variety}-{label_id(path.stem)}"
            if claimed.setdefault(path, line) != line or utterance in listing.tables["utt2spk"]:
                raise IsoglossError(f"{sheet}:{line}: {path.name} comes twice. Narrow the row's folder or files.")
            if path.stem in labels:
                listing.add(utterance, speaker, variety, path, labels=labels[path.stem], spk2gender=sex)
            else:
                listing.dropped[utterance] = f"{cells['folder']} has no {path.stem}.lab"
    listing.write(out, f"{sheet} leads to no WAV file with a .lab of its name. Correct the table.")
    if (corpus / "questions.hed").exists():
        shutil.copyfile(corpus / "questions.hed", out / "questions.hed")


if __name__ == "__main__":
    run_script(prepare, Section)
