"""A clip's pooled vectors."""

from dataclasses import dataclass

import numpy as np

from isogloss.encoders.views import View


@dataclass
class Pooled:
    """A clip's statistics at each layer, in a form that can take in more of the clip."""

    frames: int
    vectors: dict[View, np.ndarray]

    def merged_with(self, other: Pooled) -> Pooled:
        frames = self.frames + other.frames
        share = other.frames / frames
        vectors = {}
        for view, mine in self.vectors.items():
            theirs = other.vectors[view]
            if view.pooling == "max":
                vectors[view] = np.maximum(mine, theirs)
            elif view.pooling in ("mean", "neurons", "lid"):
                vectors[view] = mine + share * (theirs.astype(np.float64) - mine)
            else:
                mean = View(view.layer, "mean")
                between = share * (1 - share) * (other.vectors[mean] - self.vectors[mean]) ** 2
                vectors[view] = np.sqrt((1 - share) * mine**2 + share * theirs.astype(np.float64) ** 2 + between)
        return Pooled(frames, vectors)
