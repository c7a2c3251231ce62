"""Alignments as TextGrids, one for each recording."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from isogloss.align.alignment import Alignment
from isogloss.audio.utterances import Utterances
from isogloss.data.ctm import Mark
from isogloss.data.datadir import Key
from isogloss.data.tables import invert
from isogloss.data.tiers import write_textgrid


def write_textgrids(folder: Path, utterances: Utterances, alignments: Mapping[str, Alignment]) -> None:
    """Tiers are `words` and `phones`. With several speakers, each has such a pair, named as MFA names them."""
    data, segments, _ = utterances
    for recording, names in invert({u: r for u, r in data.owners(Key.RECORDING).items() if u in alignments}).items():
        tracks: dict[str, Alignment] = {}
        for utterance in sorted(names, key=lambda name: segments[name].start):
            phones, words = (_shifted(marks, segments[utterance].start) for marks in alignments[utterance])
            name = data["utt2spk"][utterance]
            # A tier cannot hold utterances that overlap.
            while name in tracks and _overlap(tracks[name], phones + words):
                name += "+"
            track = tracks.setdefault(name, Alignment([], []))
            track.phones.extend(phones)
            track.words.extend(words)
        tiers = {
            f"{name} - {kind}" if len(tracks) > 1 else kind: marks
            for name, track in tracks.items()
            for kind, marks in {"words": track.words, "phones": track.phones}.items()
            if marks
        }
        seconds = float(data.tables.get("reco2dur", {}).get(recording, max(segments[u].end for u in names)))
        write_textgrid(folder, recording, tiers, seconds)


def _shifted(marks: Sequence[Mark], offset: float) -> list[Mark]:
    """To the recording's time, in milliseconds as in the CTM. Each mark starts no sooner than the last one ends."""
    shifted, reached = [], 0.0
    for token, start, end in marks:
        start = max(round(offset + start, 3), reached)
        shifted.append(Mark(token, start, reached := max(round(offset + end, 3), start)))
    return shifted


def _overlap(track: Alignment, following: Sequence[Mark]) -> bool:
    return max(mark.end for mark in track.phones[-1:] + track.words[-1:]) > min(mark.start for mark in following)
