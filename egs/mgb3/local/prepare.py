"""MGB-3's Arabic dialect task: the lists, words and i-vectors of github.com/qcri/dialectID, with any audio."""

import re
from pathlib import Path

import numpy as np

from isogloss.corpora.files import audio_by_stem
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.arks import ark_writer
from isogloss.data.datadir import format_seconds
from isogloss.data.tables import Table, numbered_rows, read_keys, read_table
from isogloss.errors import IsoglossError
from isogloss.settings import Section

_DIALECTS = ("EGY", "GLF", "LAV", "MSA", "NOR")
_FOLDERS = {"train": "train.vardial2017", "dev": "dev.vardial2017", "test": "test.MGB3"}
_CUT = re.compile(r"(?P<speaker>(?P<show>[0-9a-f]{32})(_[A-Z]_\d+)?)__?(?P<start>[\d.]+)_(?P<end>[\d.]+)")


class Settings(Section):
    released_ivectors: bool


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    folders = {split: next(corpus.rglob(f"data/{name}"), corpus / "data" / name) for split, name in _FOLDERS.items()}
    if missing := [folder for folder in folders.values() if not folder.is_dir()]:
        raise IsoglossError(f"{missing[0]} is missing. Give --corpus a copy of github.com/qcri/dialectID.")
    audio, listing, vectors = audio_by_stem(corpus), Listing(), dict[str, np.ndarray]()
    for split, folder in folders.items():
        words = {u: text for path in sorted(folder.glob("*words*")) for u, text in read_table(path).items()}
        if settings.released_ivectors or not audio:
            vectors |= {u: vector for path in sorted(folder.glob("*ivec*")) for u, vector in _ivectors(path).items()}
        for name, dialect in (_reference(folder) if split == "test" else _labels(folder)).items():
            cut = _CUT.fullmatch(name)
            # The training set names neither speakers nor recordings.
            speaker, show = cut.group("speaker", "show") if cut else (name, name)
            text = words.get(name)
            if name in audio:
                listing.add(name, speaker, dialect, audio[name], utt2split=split, utt2source=show, text=text)
            elif audio:
                listing.dropped[name] = "its audio is not in the corpus"
            elif name in words or name in vectors:
                seconds = format_seconds(float(cut["end"]) - float(cut["start"])) if cut else None
                listing.add(name, speaker, dialect, None, utt2split=split, utt2source=show, text=text, utt2dur=seconds)
            else:
                listing.excluded[name] = "without audio, it has neither words nor an i-vector"
    listing.write(out, f"{corpus} lists no utterances. Give --corpus a copy of github.com/qcri/dialectID.")
    if vectors:
        with ark_writer(out, "ivectors", out) as add:
            for name in sorted(vectors):
                add(name, vectors[name])


def _labels(folder: Path) -> Table:
    addresses = [Path(address) for address in read_keys(folder / "wav.lst")]
    labels = {address.stem: address.parent.name for address in addresses if address.parent.name in _DIALECTS}
    return labels | {name: path.stem for path in sorted(folder.glob("???.words")) for name in read_keys(path)}


def _reference(folder: Path) -> Table:
    numbered, labels = {str(number): dialect for number, dialect in enumerate(_DIALECTS, start=1)}, {}
    for line, name, number in numbered_rows(path := folder / "reference"):
        if number not in numbered:
            raise IsoglossError(f"{path}:{line}: write the utterance, then a label from 1 to 5.")
        labels[name] = numbered[number]
    return labels


def _ivectors(path: Path) -> dict[str, np.ndarray]:
    vectors = {}
    for line, name, numbers in numbered_rows(path):
        try:
            vectors[name] = np.array(numbers.split(), np.float32)
        except ValueError as error:
            raise IsoglossError(f"{path}:{line}: write the utterance, then its numbers.") from error
    return vectors


if __name__ == "__main__":
    run_script(prepare, Settings)
