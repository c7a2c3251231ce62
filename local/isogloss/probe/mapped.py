"""The utterances that the t-SNE figure shows."""

import random

from isogloss.data.datadir import DataDir
from isogloss.data.tables import invert

_MAPPED_PER_VARIETY = 100


def mapped_utterances(data: DataDir) -> list[str]:
    by_variety = invert(data["utt2lang"]).values()
    return [
        u for members in by_variety for u in random.Random(0).sample(members, min(len(members), _MAPPED_PER_VARIETY))
    ]
