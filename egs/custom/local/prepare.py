"""Stage 1 of the custom recipe: find the corpus's layout, and give everything in it a safe id."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import sidecars
from folders import folder_items
from item import Item
from kaldi_dir import list_data_dir
from table import find_table, table_items

from isogloss.audio.recording import AUDIO_SUFFIXES
from isogloss.corpora.files import files_in, stem_of
from isogloss.corpora.listing import Listing
from isogloss.corpora.preparation import SHARED_FILES
from isogloss.corpora.script import run_script
from isogloss.data.datadir import Segment
from isogloss.data.labels import label_id, safe_ids
from isogloss.data.sheets import write_sheet
from isogloss.errors import IsoglossError
from isogloss.settings import Listed, Section

_LAYOUTS = "Give a Kaldi data dir, audio with a metadata.csv, or variety/speaker/file folders; see docs/own_corpus.md."


class Settings(Section):
    tiers: Listed[str]


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    """metadata.csv wins over a wav.scp beside it, so that a corpus that looks like a table cannot run commands."""
    has_metadata = any(path.stem.lower() == "metadata" for path in corpus.glob("*.?[sS][vV]"))
    if (corpus / "wav.scp").exists() and not has_metadata:
        list_data_dir(corpus, out)
    else:
        _list_audio(corpus, out, settings)
    for name in SHARED_FILES:
        if (corpus / name).is_file():
            shutil.copyfile(corpus / name, out / name)


def _list_audio(corpus: Path, out: Path, settings: Settings) -> None:
    audio, table, listing = files_in(corpus, AUDIO_SUFFIXES), find_table(corpus), Listing()
    if not (audio or table):
        raise IsoglossError(f"{corpus} holds no {', '.join(AUDIO_SUFFIXES)} files. {_LAYOUTS}")
    by_recording: dict[Path, list[Item]] = {}
    for item in table_items(table, audio, listing.dropped) if table else folder_items(audio, listing.dropped):
        by_recording.setdefault(item.audio, []).append(item)
    beside: dict[tuple[Path, str], dict[str, Path]] = {}
    for path in files_in(corpus, sidecars.SUFFIXES):
        beside.setdefault((path.parent, stem_of(path)), {})[path.suffix.lower()] = path
    names = {path: os.path.relpath(path, corpus) for path in [*audio, *by_recording]}
    ids, items = {"recording": safe_ids(names.values(), exact=True)}, []
    for path, rows_of_file in by_recording.items():
        found, others = sidecars.annotated(
            _distinct(rows_of_file), beside.get((path.parent, stem_of(path)), {}), settings.tiers
        )
        items += found
        for tier in others:
            reason = f"the {len(tier.marks)} utterances of tier {tier.name}, which is no listed speaker's"
            listing.excluded[f"{ids['recording'][names[path]]}-{label_id(tier.name)}"] = reason
    ids |= {kind: safe_ids(getattr(item, kind) for item in items) for kind in ("variety", "speaker", "group")}
    if table:
        unlisted = (ids["recording"][names[path]] for path in audio if path not in by_recording)
        listing.excluded |= dict.fromkeys(unlisted, f"{table.name} has no usable row for it")
    _add(listing, items, names, ids)
    listing.write(out, f"{corpus} holds no audio with a variety. {_LAYOUTS}")
    rows = [(kind, safe, name) for kind, of_kind in ids.items() for name, safe in of_kind.items() if name]
    write_sheet(out / "names.tsv", ("kind", "id", "name"), rows)


def _distinct(items: Iterable[Item]) -> list[Item]:
    """A repeated row counts once."""
    return list({item._replace(origin=""): item for item in items}.values())


def _add(listing: Listing, items: Sequence[Item], names: dict[Path, str], ids: dict[str, dict[str, str]]) -> None:
    has_splits, stated = any(item.split for item in items), dict[object, tuple[object, str]]()

    def agree(what: str, key: object, value: object, item: Item) -> None:
        if value and (first := stated.setdefault((what, key), (value, item.origin)))[0] != value:
            raise IsoglossError(f"{item.origin}: {what} differs from that at {first[1]}. Correct one of them.")

    for item in items:
        recording, variety = ids["recording"][names[item.audio]], ids["variety"][item.variety]
        # By Kaldi's convention, an unknown speaker is named as the recording.
        speaker = ids["speaker"][item.speaker] if item.speaker else recording
        is_whole = (item.start, item.end) == (0, None)
        times = [] if is_whole else [f"{round(1000 * seconds):08d}" for seconds in (item.start, item.end or 0)]
        utterance = "-".join([*[speaker] * bool(item.speaker), recording, *times])
        group = ids["group"][item.group] if item.group else None
        agree(f"the group of {item.variety}", variety, group, item)
        agree(f"the sex of {item.speaker}", speaker, item.speaker and item.sex, item)
        labelled = speaker, variety, label_id(item.text)
        agree("what this audio is labelled with", utterance if times else recording, labelled, item)
        if utterance not in listing.tables["utt2spk"]:
            segment = None if is_whole else Segment(recording, item.start, item.end)
            split = (item.split or "train") if has_splits else None
            more = {"text": item.text, "lang2group": group, "spk2gender": item.sex, "utt2split": split}
            more |= {"utt2place": item.place, "spk2age": item.age, "utt2session": item.session}
            listing.add(utterance, speaker, variety, item.audio, segment, item.labels, **more)


if __name__ == "__main__":
    run_script(prepare, Settings)
