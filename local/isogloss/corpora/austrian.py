"""WASS, VSDS and GIDS: WAV files and HTS labels, with a table that says whose speech each folder holds."""

import shutil
from pathlib import Path

from isogloss.corpora.script import run_script
from isogloss.data.datadir import DataDir
from isogloss.data.labels import label_id
from isogloss.data.sheets import read_sheet
from isogloss.data.tables import Table, write_table
from isogloss.errors import IsoglossError
from isogloss.settings import Section


def prepare(corpus: Path, out: Path, _settings: Section) -> None:
    """A speaker of two varieties has two rows. `files` is an optional pattern, for varieties that share a folder."""
    tables: dict[str, Table] = {name: {} for name in ("wav.scp", "labels.scp", "utt2spk", "utt2lang", "spk2gender")}
    sheet, dropped = corpus / "speakers.csv", {}
    claimed: dict[Path, int] = {}
    for line, cells in read_sheet(sheet, ("folder", "speaker", "variety")):
        speaker, variety = label_id(cells["speaker"]), label_id(cells["variety"])
        folder = corpus / cells["folder"].replace("\\", "/")
        audio = [path for path in _files(folder, ".wav") if Path(path.stem).match(cells.get("files") or "*")]
        if not (speaker and variety and cells["folder"] and audio):
            raise IsoglossError(f"{sheet}:{line}: give a speaker, a variety, and a folder that holds WAV files.")
        # Mono and full-context labels give the same phones, so either will do.
        labels = {path.stem: path for path in _files(folder, ".lab")}
        for path in audio:
            utterance = f"{speaker}-{variety}-{label_id(path.stem)}"
            if claimed.setdefault(path, line) != line or utterance in tables["wav.scp"]:
                raise IsoglossError(f"{sheet}:{line}: {path.name} comes twice. Narrow the row's folder or files.")
            if path.stem not in labels:
                dropped[utterance] = f"{cells['folder']} has no {path.stem}.lab"
                continue
            for name, value in {
                "wav.scp": path,
                "labels.scp": labels[path.stem],
                "utt2spk": speaker,
                "utt2lang": variety,
            }.items():
                tables[name][utterance] = str(value)
        tables["spk2gender"][speaker] = {"m": "m", "f": "f", "w": "f"}.get(cells.get("sex", "")[:1].lower(), "")
    if not all(tables["spk2gender"].values()):
        del tables["spk2gender"]
    DataDir(tables).subset(tables["utt2spk"]).write(out)
    write_table(out / "dropped", dropped)
    if (corpus / "questions.hed").exists():
        shutil.copyfile(corpus / "questions.hed", out / "questions.hed")


def _files(folder: Path, suffix: str) -> list[Path]:
    return sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() == suffix)


if __name__ == "__main__":
    run_script(prepare, Section)
