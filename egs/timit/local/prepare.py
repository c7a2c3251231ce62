"""TIMIT, as the LDC lays it out (TRAIN/DR1/FCJF0/SA1.WAV) or as NLTK's sample does (dr1-fvmh0/sa1.wav)."""

import re
from collections.abc import Iterator
from pathlib import Path

from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.tables import numbered_rows
from isogloss.phones.maps import PhoneMap
from isogloss.runtime.text import read_text, write_lines
from isogloss.settings import Section

_REGIONS = (
    *("new_england", "northern", "north_midland", "south_midland"),
    *("southern", "new_york_city", "western", "army_brat"),
)
_PLACE = re.compile(r"(?:^|/)dr(?P<region>[1-8])[-/](?P<speaker>[mf][a-z]{3}\d)/(?P<sentence>s[aix]\d+)\.phn$")


def label_files(corpus: Path) -> Iterator[tuple[Path, re.Match[str]]]:
    for path in sorted(corpus.rglob("*.[pP][hH][nN]")):
        if place := _PLACE.search(path.as_posix().lower()):
            yield path, place


def prepare(corpus: Path, out: Path, _settings: Section | None = None) -> None:
    """Everyone reads the two SA sentences. They get no phones, so they are analysed but never trained on or scored."""
    to_ipa, listing, found = PhoneMap("timit"), Listing(), list(label_files(corpus))
    splits = ["test" if path.parents[2].name.lower() == "test" else "train" for path, _ in found]
    is_split = len(set(splits)) > 1
    for (path, place), split in zip(found, splits, strict=True):
        speaker, utterance = place["speaker"], f"{place['speaker']}-{place['sentence']}"
        beside = {one.suffix.lower(): one for one in path.parent.glob(f"{path.stem}.???")}
        if missing := [suffix for suffix in (".wav", ".txt") if suffix not in beside]:
            listing.dropped[utterance] = f"it has no {missing[0]} file"
            continue
        labels = [rest.split()[-1] for _, _, rest in numbered_rows(path) if rest]
        listing.add(
            *(utterance, speaker, _REGIONS[int(place["region"]) - 1], beside[".wav"]),
            labels=path,
            text=" ".join(read_text(beside[".txt"]).split()[2:]),
            phones="" if place["sentence"].startswith("sa") else " ".join(to_ipa(labels)),
            utt2split=split if is_split else None,
            spk2gender=speaker[0],
        )
    listing.write(out, f"{corpus} holds no TIMIT audio with .PHN files. Give the folder with TRAIN and TEST.")
    if dictionary := next((path for path in corpus.rglob("*") if path.name.lower() == "timitdic.txt"), None):
        write_lines(out / "lexicon.txt", _entries(dictionary, to_ipa))


def _entries(dictionary: Path, to_ipa: PhoneMap) -> Iterator[str]:
    """Lines are `word~part_of_speech /phones/`."""
    broaden = PhoneMap("english")
    for _, word, phones in numbered_rows(dictionary):
        if not word.startswith(";"):
            yield f"{word.partition('~')[0].strip('.-')}\t{' '.join(broaden(to_ipa(phones.strip('/').split())))}"


if __name__ == "__main__":
    run_script(prepare, Section)
