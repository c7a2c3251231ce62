"""What a table's cells need to know of their recording."""

import functools
from pathlib import Path
from typing import NamedTuple

from isogloss.audio.recording import SAMPLE_RATE, Recording
from isogloss.errors import AudioError


class Form(NamedTuple):
    rate: int = SAMPLE_RATE
    channels: int = 1


@functools.cache
def form_of(audio: Path) -> Form:
    try:
        with Recording(audio) as recording:
            return Form(recording.rate, recording.channels)
    except AudioError:
        # The check of the audio lists it with the reason.
        return Form()
