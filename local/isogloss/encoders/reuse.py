"""Telling which results of an earlier output still hold, so that only new or changed audio is encoded."""

import functools
from collections.abc import Callable
from pathlib import Path

from isogloss.audio.segments import AudioSegment
from isogloss.runtime.digests import audio_state, digest

FOLDER = "reuse"
"""Within a stage's output. It can be deleted, at the cost of a whole pass next time."""


def signer(basis: object) -> Callable[[AudioSegment], str]:
    """A segment's signature changes with its times, its file, and `basis`: all else that decides its result."""
    state = functools.cache(lambda location: digest([basis, audio_state([str(location)])]))
    return lambda segment: digest([state(segment.location), *segment[1:]])[:32]


def scratch_for(scratch: Path, fresh: object) -> Path:
    """Chunks are numbered, so those of a run that could reuse other results must not be taken for this run's."""
    return scratch / digest(fresh)[:16]
