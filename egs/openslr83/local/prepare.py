"""OpenSLR 83, English of Britain and Ireland: files such as wef_12484_0123.wav, and an index of their prompts."""

import re
from pathlib import Path

from isogloss.corpora.files import audio_by_stem, files_in
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.labels import label_id
from isogloss.runtime.text import read_text
from isogloss.settings import Section

_ACCENTS = {"ir": "irish", "mi": "midlands", "no": "northern", "sc": "scottish", "so": "southern", "we": "welsh"}
_NAME = re.compile(rf"(?P<speaker>(?P<accent>{'|'.join(_ACCENTS)})(?P<sex>[fm])_\d+)_(?P<number>\d+)")


def prepare(corpus: Path, out: Path, _settings: Section) -> None:
    """The index has no header, and its prompts hold unquoted commas."""
    indexes = [path for path in files_in(corpus, [".csv"]) if path.name.startswith("line_index")]
    rows = (line.split(",", 2) for path in indexes for line in read_text(path).split("\n"))
    prompts, listing = {row[1].strip(): row[2] for row in rows if len(row) == 3}, Listing()
    for stem, path in audio_by_stem(corpus).items():
        if name := _NAME.fullmatch(stem):
            utterance, accent = f"{name['speaker']}-{name['number']}", _ACCENTS[name["accent"]]
            listing.add(utterance, name["speaker"], accent, path, text=prompts.get(stem), spk2gender=name["sex"])
        else:
            listing.dropped[label_id(stem)] = "its name does not give an accent and a speaker"
    listing.write(out, f"{corpus} holds no audio of OpenSLR 83. Unpack its zips there, or leave out --corpus.")


if __name__ == "__main__":
    run_script(prepare, Section)
