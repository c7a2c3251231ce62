"""Stretches of frames, read from their arks as they are needed."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isogloss.data.arks import Matrices

_SAMPLE_PIECE = 50


class Piece(NamedTuple):
    key: str
    start: int
    stop: int


class Frames:
    def __init__(self, matrices: Matrices, vad: Matrices | None = None) -> None:
        """With `vad`, only frames of speech count."""
        self._matrices, self._vad = matrices, vad
        self._lengths: dict[str, int] = {}

    @property
    def width(self) -> int:
        return self._matrices.width

    def length(self, key: str) -> int:
        if key not in self._lengths:
            self._lengths[key] = int(self._vad.rows(key).sum()) if self._vad else self._matrices.length(key)
        return self._lengths[key]

    def read(self, key: str, start: int = 0, stop: int | None = None) -> np.ndarray:
        if not self._vad:
            return self._matrices.rows(key, start, stop)
        rows = np.flatnonzero(self._vad.rows(key))[start:stop]
        return self._matrices.rows(key, rows[0], rows[-1] + 1)[rows - rows[0]]

    def random_piece(self, key: str, frames: int, generator: np.random.Generator) -> Piece:
        """All of an utterance that is shorter."""
        start = int(generator.integers(max(self.length(key) - frames, 0) + 1))
        return Piece(key, start, min(start + frames, self.length(key)))

    def equal_pieces(self, key: str, longest: int) -> list[Piece]:
        """All of an utterance, in as few pieces as `longest` allows."""
        length = self.length(key)
        edges = np.linspace(0, length, -(-length // longest) + 1).astype(int).tolist()
        return [Piece(key, *span) for span in itertools.pairwise(edges)]

    def padded(self, pieces: Sequence[Piece]) -> tuple[np.ndarray, np.ndarray]:
        """[pieces, frames, width] with zeros after each piece, and the pieces' lengths."""
        lengths = np.array([piece.stop - piece.start for piece in pieces])
        batch = np.zeros((len(pieces), lengths.max(), self.width), np.float32)
        for row, piece in enumerate(pieces):
            batch[row, : lengths[row]] = self.read(*piece)
        return batch, lengths

    def sample(self, keys: Sequence[str], frames: int) -> np.ndarray:
        """About so many frames from all over, the same each time."""
        generator = np.random.default_rng(0)
        drawn = generator.integers(len(keys), size=frames // _SAMPLE_PIECE)
        return np.concatenate([self.read(*self.random_piece(keys[n], _SAMPLE_PIECE, generator)) for n in drawn])
