"""The list of utterances that a step left out, and the limit on how many it may."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from isogloss.data.tables import write_table
from isogloss.errors import raise_problems

_ALWAYS_TOLERATED = 3
_MOST_LOGGED = 10
log = logging.getLogger(__name__)


def separate_failures[T](outcomes: Iterable[tuple[str, T | str]]) -> tuple[dict[str, T], dict[str, str]]:
    """The utterances that have a result, and those that have a reason in its place."""
    found, reasons = dict[str, T](), dict[str, str]()
    for utterance, outcome in outcomes:
        if isinstance(outcome, str):
            reasons[utterance] = outcome
        else:
            found[utterance] = outcome
    return found, reasons


def record_dropped(path: Path, reasons: Mapping[str, str], total: int, max_fraction: float, warn: bool = True) -> None:
    """Write `utterance reason` lines. Fails if nothing is left, or if so many failed that the cause is not chance."""
    write_table(path, reasons)
    listed = [f"  {utterance}: {reasons[utterance]}" for utterance in sorted(reasons)]
    if len(reasons) >= total or len(reasons) > max(_ALWAYS_TOLERATED, max_fraction * total):
        remedy = f"Repair or remove them, or raise max_failed (now {max_fraction:g}). All are listed in {path}"
        raise_problems([f"{len(reasons)} of {total} utterances are unusable. {remedy}", *listed])
    if reasons and warn:
        heading = f"Left out {len(reasons)} of {total} utterances; the file `{path.name}` lists them:"
        log.warning("\n".join([heading, *listed[:_MOST_LOGGED]]))
