"""Stage 8: exp/align/ctm, and an aligner's error where the corpus has labels to compare with."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from isogloss.align.settings import AlignSettings
from isogloss.data.alignments import corpus_alignments
from isogloss.data.checks import load_data_dir
from isogloss.data.ctm import Mark, write_ctm
from isogloss.data.datadir import DataDir
from isogloss.data.dropped import record_dropped
from isogloss.data.tables import read_keys
from isogloss.phones.alignment import aligned_phones
from isogloss.phones.lexicon import Lexicon
from isogloss.phones.maps import NO_PHONE, PhoneMap
from isogloss.phones.pronouncer import Pronouncer
from isogloss.phones.settings import G2pSettings
from isogloss.runtime.text import write_json

FORMAT_VERSION = 1
# Label files and audio often disagree by a frame or two at the end.
_OVERRUN_SECONDS = 0.05

type Outcomes = Iterable[tuple[str, list[Mark] | str]]
type Aligner = Callable[[DataDir, Mapping[str, Sequence[str]], Lexicon], Outcomes]
"""From the corpus, each utterance's words and their pronunciations."""


def align_corpus(data_dir: Path, out: Path, settings: AlignSettings, g2p: G2pSettings, aligner: Aligner | None) -> None:
    """Without an aligner, the corpus's own labels are used."""
    data = load_data_dir(
        data_dir / "all", needed=("wav.scp", "utt2spk", "utt2dur", "text" if aligner else "labels.scp")
    )
    labels, dropped = _checked(_labels(data, settings), data, settings) if "labels.scp" in data else ({}, {})
    results: dict[str, Any] = {"format_version": FORMAT_VERSION, "source": settings.aligner if aligner else "labels"}
    marks = labels
    if aligner:
        marks, dropped = _checked(_aligned(data, Pronouncer(g2p, data_dir / "lexicon.txt"), aligner), data, settings)
        # The recogniser has heard the other speakers.
        test = data_dir / "test" / "utt2spk"
        tested = [u for u in (read_keys(test) if test.exists() else []) if u in marks and u in labels]
        results["boundary_error"] = boundary_error([(labels[u], marks[u]) for u in tested])
    record_dropped(out / "dropped", dropped, len(data.utterances), settings.max_failed)
    write_ctm(out / "ctm", marks)
    write_json(out / "results.json", results | {"utterances": len(marks)})


def boundary_error(pairs: Sequence[tuple[list[Mark], list[Mark]]]) -> dict[str, float] | None:
    """Over the onsets of phones that a Levenshtein alignment finds in both."""
    errors = []
    for truth, found in pairs:
        sides = iter(truth), iter(found)
        for phones in aligned_phones(*([mark.token for mark in side] for side in (truth, found))):
            marks = [next(side) for side, phone in zip(sides, phones, strict=True) if phone != NO_PHONE]
            errors += [1000 * abs(marks[0].start - marks[1].start)] if phones[0] == phones[1] else []
    if not errors:
        return None
    within = {f"within_{limit}_ms": float(np.mean(np.array(errors) <= limit)) for limit in (20, 50)}
    return {"onsets": len(errors), "mean_ms": float(np.mean(errors)), "median_ms": float(np.median(errors))} | within


def _labels(data: DataDir, settings: AlignSettings) -> Outcomes:
    maps = [PhoneMap(name) for name in settings.phone_maps]
    for utterance, marks in corpus_alignments(data, settings.tier):
        for phone_map in maps:
            marks = marks if isinstance(marks, str) else phone_map.of_marks(marks)
        yield utterance, marks


def _aligned(data: DataDir, pronouncer: Pronouncer, aligner: Aligner) -> Outcomes:
    texts = {u: pronouncer.words(text) for u, text in data["text"].items()}
    found = pronouncer.pronounce({word for words in texts.values() for word in words})
    reasons = {u: reason for u, words in texts.items() if (reason := found.why_unusable(words))}
    yield from reasons.items()
    if usable := {utterance: words for utterance, words in texts.items() if utterance not in reasons}:
        yield from aligner(data, usable, found.lexicon)


def _checked(
    outcomes: Outcomes, data: DataDir, settings: AlignSettings
) -> tuple[dict[str, list[Mark]], dict[str, str]]:
    """The phones without silences, and the reasons of the utterances that have none."""
    marks, dropped = {}, {}
    for utterance, outcome in outcomes:
        seconds = float(data["utt2dur"][utterance])
        if isinstance(outcome, str):
            dropped[utterance] = " ".join(outcome.split())
        elif not (phones := [mark for mark in outcome if mark.token not in settings.silences]):
            dropped[utterance] = "its labels hold no phones"
        elif phones[-1].end > seconds + _OVERRUN_SECONDS:
            dropped[utterance] = (
                f"its phones run to {phones[-1].end:.2f} s, past the end of its audio at {seconds:.2f} s"
            )
        else:
            marks[utterance] = [Mark(one.token, min(one.start, seconds), min(one.end, seconds)) for one in phones]
    return marks, dropped
