"""The Pangloss Collection: audio with its catalogue and annotation XML, at any depth."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

import pangloss_xml
from pangloss_xml import Record
from scipy.cluster.hierarchy import DisjointSet

from isogloss.corpora.files import audio_by_stem, files_in, stem_of
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.datadir import Segment
from isogloss.data.labels import label_id
from isogloss.data.sheets import read_sheet
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_xml
from isogloss.settings import Section

# A second channel may hold an electroglottogram.
_CHANNEL = 0


class Variety(Section):
    group: str
    language: str
    words: list[str]


class Settings(Section):
    sentences: bool
    varieties: dict[str, Variety]


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    catalogue, annotations = _read_xml(corpus)
    by_name, audio = {record.name: record for record in catalogue}, audio_by_stem(corpus)
    record_of = {stem: record for record in catalogue if record.is_audio for stem in record.stems if stem in audio}
    given, listing = _given(corpus / "dialects.csv", audio), Listing()
    speaker_of, seen = _joined(record.speakers for record in record_of.values()), dict[str, str]()
    groups = {name: variety.group for name, variety in settings.varieties.items()}
    # WAV before MP3, for a recording that was fetched as both.
    for stem, path in sorted(audio.items(), key=lambda item: item[1].suffix.lower() != ".wav"):
        recording, record, row = label_id(stem), record_of.get(stem), given.get(stem, {})
        records = [record, *(by_name[name] for name in sorted(record.links & by_name.keys()))] if record else []
        stems = [*(link for one in records for link in one.stems), stem]
        annotation = next((read_xml(annotations[link]) for link in stems if link in annotations), None)
        variety = label_id(row.get("variety", "")) if given else _variety(records, settings)
        if record and seen.setdefault(record.name, stem) != stem:
            listing.excluded[recording] = f"it is a copy of {seen[record.name]}"
        elif not variety:
            listing.excluded[recording] = f"{'dialects.csv' if given else 'the catalogue'} gives it no known variety"
        elif annotation is not None and pangloss_xml.kind_of(annotation) == "WORDLIST":
            listing.excluded[recording] = "it is a word list"
        else:
            people = [speaker_of[name] for name in record.speakers] if record else []
            speaker = label_id(row.get("speaker", "")) or next(iter(people), "")
            group = label_id(row.get("group", "")) or groups.get(variety)
            for name, (segment, text) in _cut(recording, annotation if settings.sentences else None, listing).items():
                utterance = f"{speaker}-{name}" if speaker else name
                listing.add(utterance, speaker or recording, variety, path, segment, text=text, lang2group=group)
    listing.write(out, f"{corpus} holds no recording of a known variety. Add the catalogue's XML, or a dialects.csv.")


def _read_xml(corpus: Path) -> tuple[list[Record], dict[str, Path]]:
    catalogue: list[Record] = []
    annotations = {}
    for path in files_in(corpus, [".xml"]):
        if pangloss_xml.kind_of(root := read_xml(path)) in ("TEXT", "WORDLIST"):
            annotations[stem_of(path)] = path
        else:
            catalogue += pangloss_xml.records(root)
    return catalogue, annotations


def _given(table: Path, audio: Mapping[str, Path]) -> dict[str, dict[str, str]]:
    rows: dict[str, dict[str, str]] = {}
    for line, cells in read_sheet(table, ("file", "variety"), ("speaker", "group")) if table.exists() else ():
        stem = cells["file"] if cells["file"] in audio else stem_of(Path(cells["file"]))
        if stem not in audio or rows.setdefault(stem, cells) != cells:
            raise IsoglossError(f"{table}:{line}: {cells['file']} is not in the corpus, or comes twice. Correct it.")
    return rows


def _variety(records: list[Record], settings: Settings) -> str:
    """The catalogue has no field for the dialect, so it is sought among subjects and places."""
    for name, rule in settings.varieties.items():
        descriptions = [record.words for record in records if record.language == rule.language]
        if descriptions and (
            not rule.words or any(label_id(word) in words for word in rule.words for words in descriptions)
        ):
            return label_id(name)
    return ""


def _joined(casts: Iterable[list[str]]) -> dict[str, str]:
    """People who share a recording count as one speaker."""
    people = DisjointSet()
    for names in casts:
        for name in names:
            people.add(name)
            people.merge(names[0], name)
    return {name: min(group) for group in people.subsets() for name in group}


def _cut(recording: str, annotation: Element | None, listing: Listing) -> dict[str, tuple[Segment, str]]:
    sentences = [] if annotation is None else list(pangloss_xml.sentences(annotation))
    if not any(sentence.end for sentence in sentences):
        return {recording: (Segment(recording, 0, None, _CHANNEL), "")}
    found = {}
    for number, sentence in enumerate(sentences, start=1):
        try:
            segment = Segment.parse(f"{recording} {sentence.start} {sentence.end} {_CHANNEL}")
            found[f"{recording}-{number:04d}"] = segment, sentence.text
        except ValueError:
            listing.dropped[f"{recording}-{number:04d}"] = "its AUDIO element has no start and end in order"
    return found


if __name__ == "__main__":
    run_script(prepare, Settings)
