"""`isogloss align`: phone times, and an aligner's error where the corpus has labels to compare with."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from isogloss.align.alignment import Alignment
from isogloss.align.settings import AlignSettings
from isogloss.align.textgrids import write_textgrids
from isogloss.audio.segments import AudioSegment
from isogloss.audio.utterances import Utterances
from isogloss.data.alignments import corpus_alignments
from isogloss.data.ctm import Mark, write_ctm
from isogloss.data.datadir import DataDir
from isogloss.data.dropped import record_dropped, separate_failures
from isogloss.errors import NOTE
from isogloss.phones.alignment import aligned_phones
from isogloss.phones.lexicon import Lexicon
from isogloss.phones.maps import NO_PHONE, PhoneMap
from isogloss.phones.pronouncer import Pronouncer
from isogloss.phones.results import AlignmentResults, BoundaryError, in_words
from isogloss.runtime.text import write_json

FORMAT_VERSION = 1
# Label files and audio often disagree by a frame or two at the end.
_OVERRUN_SECONDS = 0.05
log = logging.getLogger(__name__)

type Outcomes = Iterable[tuple[str, Alignment | str]]
type Aligner = Callable[[Mapping[str, Sequence[str]], Lexicon], Outcomes]
"""From each utterance's words, and their pronunciations."""


def align_corpus(
    utterances: Utterances, outcomes: Outcomes | None, settings: AlignSettings, tested: Collection[str], out: Path
) -> None:
    """Without an aligner's `outcomes`, the corpus's own labels are used. With them, labels of `tested` measure it."""
    data, segments, unreadable = utterances
    found, dropped = _checked(_labels(data, settings) if "labels.scp" in data else (), segments, settings)
    results: AlignmentResults = {"format_version": FORMAT_VERSION, "source": "labels", "utterances": len(found)}
    if outcomes is not None:
        labels, (found, dropped) = found, _checked(outcomes, segments, settings)
        pairs = [(labels[u].phones, found[u].phones) for u in tested if u in found and u in labels]
        results |= {"source": settings.aligner, "utterances": len(found), "boundary_error": boundary_error(pairs)}
    record_dropped(out / "dropped", dropped | unreadable, len(data.utterances), settings.max_failed)
    write_ctm(out / "ctm", {utterance: alignment.phones for utterance, alignment in found.items()})
    write_textgrids(out / "textgrids", utterances, found)
    write_json(out / "results.json", results)


def boundary_error(pairs: Sequence[tuple[list[Mark], list[Mark]]]) -> BoundaryError | None:
    """Over the onsets of phones that a Levenshtein alignment finds in both."""
    errors = []
    for truth, found in pairs:
        sides = iter(truth), iter(found)
        for phones in aligned_phones(*([mark.token for mark in side] for side in (truth, found))):
            marks = [next(side) for side, phone in zip(sides, phones, strict=True) if phone != NO_PHONE]
            errors += [1000 * abs(marks[0].start - marks[1].start)] if phones[0] == phones[1] else []
    if not errors:
        return None
    return {
        "onsets": len(errors),
        "mean_ms": float(np.mean(errors)),
        "median_ms": float(np.median(errors)),
        "within_20_ms": float(np.mean(np.array(errors) <= 20)),
        "within_50_ms": float(np.mean(np.array(errors) <= 50)),
    }


def _labels(data: DataDir, settings: AlignSettings) -> Outcomes:
    maps = [PhoneMap(name) for name in settings.phone_maps]
    for utterance, marks in corpus_alignments(data, settings.tier):
        for phone_map in maps:
            marks = marks if isinstance(marks, str) else phone_map.of_marks(marks)
        yield utterance, marks if isinstance(marks, str) else Alignment(marks, [])


def aligned(utterances: Utterances, pronouncer: Pronouncer, aligner: Aligner) -> Outcomes:
    texts = {u: pronouncer.words(utterances.data["text"][u]) for u in utterances.segments}
    found = pronouncer.pronounce(counts := Counter(word for words in texts.values() for word in words))
    log.log(NOTE, "%s", in_words(found.lacking(counts)))
    reasons = {u: reason for u, words in texts.items() if (reason := found.why_unusable(words))}
    yield from reasons.items()
    if usable := {utterance: words for utterance, words in texts.items() if utterance not in reasons}:
        yield from aligner(usable, found.lexicon)


def _checked(
    outcomes: Outcomes, segments: Mapping[str, AudioSegment], settings: AlignSettings
) -> tuple[dict[str, Alignment], dict[str, str]]:
    """The alignments without silences, and the reasons of the utterances that have none."""

    def checked(outcome: Alignment | str, seconds: float) -> Alignment | str:
        if isinstance(outcome, str):
            return " ".join(outcome.split())
        if not (phones := [mark for mark in outcome.phones if mark.token not in settings.silences]):
            return "its labels hold no phones"
        if phones[-1].end > seconds + _OVERRUN_SECONDS:
            return f"its phones run to {phones[-1].end:.2f} s, past the end of its audio at {seconds:.2f} s"
        tiers = phones, outcome.words
        return Alignment(*([Mark(t, min(a, seconds), min(b, seconds)) for t, a, b in marks] for marks in tiers))

    return separate_failures((u, checked(outcome, segments[u].seconds)) for u, outcome in outcomes if u in segments)
