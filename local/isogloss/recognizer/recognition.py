"""`isogloss recognize`: a data dir's phones, and the recogniser's error where the true ones are known."""

import logging
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from isogloss.audio.utterances import Utterances
from isogloss.data.ctm import Mark, write_ctm
from isogloss.data.dropped import record_dropped, separate_failures
from isogloss.data.tables import Table, read_table, write_table
from isogloss.errors import IsoglossError
from isogloss.phones.alignment import aligned_phones
from isogloss.phones.maps import NO_PHONE, PhoneMap, Phones, without_breaks
from isogloss.recognizer.decoding import Decoding
from isogloss.recognizer.results import ErrorRates
from isogloss.recognizer.settings import RecognizeSettings
from isogloss.stats.intervals import Estimate
from isogloss.stats.rates import error_rate

log = logging.getLogger(__name__)


def read_canonical(path: Path, utterances: Utterances) -> dict[str, Phones]:
    table = read_table(path)
    found = {u: phones for u in utterances.segments if (phones := without_breaks(table.get(u, "")))}
    if not found:
        raise IsoglossError(
            f"{path}:1: no line gives phones for an utterance of the data dir. Write `utterance phones`."
        )
    if lacking := sorted(utterances.segments.keys() - found.keys()):
        log.warning(
            "%s has no phones for %d utterances, such as %s. They are not scored", path, len(lacking), lacking[0]
        )
    return found


def write_transcriptions(
    utterances: Utterances, decoding: Decoding, settings: RecognizeSettings, out: Path, home: Path
) -> dict[str, list[Mark]]:
    """Once all is decoded, writes text, ctm and dropped. Gives the recogniser's tokens, before any phone map."""
    decoded, to_phones = decoding.marks(out, home), settings.to_phones()
    tokens, dropped = separate_failures((u, decoded[segment]) for u, segment in utterances.segments.items())
    record_dropped(out / "dropped", utterances.dropped | dropped, len(utterances.data.utterances), settings.max_failed)
    phones = {utterance: to_phones.of_marks(marks) for utterance, marks in tokens.items()}
    write_ctm(out / "ctm", phones)
    write_table(out / "text", {u: " ".join(mark.token for mark in marks) for u, marks in phones.items()})
    return tokens


def error_rates(
    canonical: Mapping[str, Phones],
    said: Mapping[str, list[Mark]],
    utt2spk: Table,
    settings: RecognizeSettings,
) -> ErrorRates:
    scored = [utterance for utterance in said if utterance in canonical]
    speakers = np.unique([utt2spk[utterance] for utterance in scored], return_inverse=True)[1]

    def score(fold: PhoneMap) -> tuple[Estimate, Counter[tuple[str, str]]]:
        aligned = [aligned_phones(fold(canonical[u]), fold([mark.token for mark in said[u]])) for u in scored]
        counts = [(sum(a != b for a, b in pairs), sum(a != NO_PHONE for a, _ in pairs)) for pairs in aligned]
        edits, phones = (np.bincount(speakers, column) for column in np.array(counts).T)
        return error_rate(edits, phones), Counter(pair for pairs in aligned for pair in pairs)

    (per, confusion), classes = score(PhoneMap(settings.phone_map)), settings.scoring_map
    return {
        "utterances": len(scored),
        "speakers": int(speakers.max()) + 1,
        "phones": sum(count for (wanted, _), count in confusion.items() if wanted != NO_PHONE),
        "per": per,
        "scored": {"map": classes, "per": score(PhoneMap(classes))[0]} if classes else None,
        "confusion": [(*pair, count) for pair, count in sorted(confusion.items())],
    }
