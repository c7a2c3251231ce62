"""Telling which results of an earlier output still hold, so that only new or changed audio is encoded."""

import functools
from collections.abc import Callable
from pathlib import Path

from isogloss.audio.segments import AudioSegment
from isogloss.runtime.code import code_digest
from isogloss.runtime.digests import audio_state, digest

FOLDER = "reuse"
"""Within a stage's output. It can be deleted, at the cost of a whole pass next time."""


def signer(module: Path, basis: object) -> Callable[[AudioSegment], str]:
    """A segment's signature changes with its times, its file, the code that `module` runs, and `basis`."""
    shared = digest([code_digest([module]), basis])
    state = functools.cache(lambda location: digest([shared, str(location), audio_state([str(location)])]))
    return lambda segment: digest(
        [state(segment.location), segment.start, segment.end, segment.channel, segment.cleaning]
    )[:32]


def scratch_for(scratch: Path, fresh: object) -> Path:
    """Shards are numbered, so those of a run that could reuse other results must not be taken for this run's."""
    return scratch / digest(fresh)[:16]
