"""How often a change happens at each place, for a corpus with coordinates."""

from collections.abc import Mapping, Sequence

import numpy as np

from isogloss.mismatch.changes import Change
from isogloss.mismatch.results import PlaceRate
from isogloss.mismatch.steps import Steps
from isogloss.mismatch.transcripts import Transcript


class Places:
    def __init__(self, utt2place: Mapping[str, str], items: Sequence[Transcript], steps: Steps) -> None:
        known = [tuple(map(float, utt2place[item.utterance].split())) for item in items]
        self._points = sorted(set(filter(None, known)))
        number = {point: index for index, point in enumerate(self._points)}
        self._of_step = np.array([number.get(point, len(number)) for point in known])[steps.item]

    def rates(self, change: Change) -> list[PlaceRate]:
        """Over all varieties. Utterances without a place are passed over."""
        place = self._of_step[change.sites.step]
        tokens, hits = (np.bincount(places, minlength=len(self._points)) for places in (place, place[change.hits]))
        return [
            {"latitude": latitude, "longitude": longitude, "tokens": int(count), "rate": float(hit / count)}
            for (latitude, longitude), count, hit in zip(self._points, tokens, hits, strict=False)
            if count
        ]
