"""Giving recordings, speakers, varieties and utterances safe ids, and making sure that their rows agree."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from item import Item

from isogloss.corpora.listing import Listing
from isogloss.data.datadir import Segment
from isogloss.data.labels import label_id, safe_ids
from isogloss.errors import IsoglossError

type Ids = dict[str, dict[str, str]]
"""By kind and name."""


def with_distinct_speakers(items: Sequence[Item], speakers: str | None) -> Sequence[Item]:
    """One name in two varieties may be one person or two, and either guess would be wrong for some corpus."""
    speaker, variety = (safe_ids(getattr(item, kind) for item in items) for kind in ("speaker", "variety"))
    first: dict[str, Item] = {}
    others = [
        item
        for item in items
        if item.speaker and variety[first.setdefault(speaker[item.speaker], item).variety] != variety[item.variety]
    ]
    if not others or speakers == "shared":
        return items
    if not speakers:
        earlier = first[speaker[(item := others[0]).speaker]]
        raise IsoglossError(
            f"{item.origin}: {item.speaker} is a speaker of two varieties, {earlier.variety} and {item.variety}. Set "
            "corpus.speakers=per_variety if such names are different people, or corpus.speakers=shared if each is one."
        )
    reused = {speaker[item.speaker] for item in others}
    return [i._replace(speaker=f"{i.speaker} ({i.variety})") if speaker[i.speaker] in reused else i for i in items]


def add_items(listing: Listing, items: Sequence[Item], recordings: Mapping[Path, str]) -> Ids:
    ids = {kind: safe_ids(getattr(item, kind) for item in items) for kind in ("variety", "speaker", "group")}
    has_splits, stated = any(item.split for item in items), dict[object, tuple[object, str]]()

    def agree(what: str, key: object, value: object, item: Item, remedy: str = "Correct one of them.") -> None:
        if value and (first := stated.setdefault((what, key), (value, item.origin)))[0] != value:
            raise IsoglossError(f"{item.origin}: {what} differs from that at {first[1]}. {remedy}")

    for item in items:
        recording, variety = recordings[item.audio], ids["variety"][item.variety]
        # By Kaldi's convention, an unknown speaker is named as the recording.
        speaker = ids["speaker"][item.speaker] if item.speaker else recording
        times = [] if item.is_whole else [f"{round(1000 * seconds):08d}" for seconds in (item.start, item.end or 0)]
        channel = [] if item.channel is None else [f"ch{item.channel}"]
        utterance = "-".join([*[speaker] * bool(item.speaker), recording, *times, *channel])
        group = ids["group"][item.group] if item.group else None
        agree(f"the group of {item.variety}", variety, group, item)
        agree(f"the sex of {item.speaker}", speaker, item.speaker and item.sex, item)
        labelled, stretch = (speaker, variety, label_id(item.text)), utterance if times else (recording, item.channel)
        agree(
            "what this audio is labelled with",
            stretch,
            labelled,
            item,
            "Correct one, or give each its times or channel.",
        )
        if utterance not in listing.tables["utt2spk"]:
            segment = Segment(recording, item.start, item.end, item.channel) if times or channel else None
            split = (item.split or "train") if has_splits else None
            more = {"text": item.text, "lang2group": group, "spk2gender": item.sex, "utt2split": split}
            more |= {"utt2place": item.place, "spk2age": item.age, "utt2session": item.session, "utt2tier": item.tier}
            listing.add(utterance, speaker, variety, item.audio, segment, item.labels, **more)
            for column, value in item.columns:
                listing.columns.setdefault(column, {})[utterance] = value
    return ids
