"""Kaldi archives of vectors and matrices. No other module imports kaldiio."""

import io
import itertools
import os
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Protocol

import numpy as np
from kaldiio import matio

from isogloss.data.tables import locate, read_table
from isogloss.errors import IsoglossError


class AddEntry(Protocol):
    def __call__(self, key: str, array: np.ndarray) -> None: ...


@contextmanager
def ark_writer(folder: Path, name: str, home: Path) -> Iterator[AddEntry]:
    """Writes folder/name.{ark,scp}. The scp points into `home`, where the ark will be moved once it is whole."""
    final = home.resolve() / f"{name}.ark"
    with (folder / f"{name}.ark").open("wb") as ark, (folder / f"{name}.scp").open("w", encoding="utf-8") as scp:

        def add(key: str, array: np.ndarray) -> None:
            ark.write(f"{key} ".encode())
            scp.write(f"{key} {final}:{ark.tell()}\n")
            matio.write_array(ark, array.astype(np.float32, copy=False))

        yield add


def read_ark(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Binary vectors and matrices only: kaldiio's general reader would also unpickle entries."""
    with path.open("rb") as ark:
        try:
            while key := matio.read_token(ark):
                yield key, matio.read_matrix_or_vector(ark)
        except (AssertionError, ValueError, struct.error) as error:
            raise IsoglossError(f"{path} is damaged, or not a binary Kaldi archive. Make it again.") from error


def read_vectors(scp: Path, keys: Sequence[str]) -> np.ndarray:
    """[keys, width], from lines of `key ark:offset`. A matrix gives the mean of its rows. No command is run."""
    table, vectors = read_table(scp), None
    places = [table[key].rpartition(":") for key in keys]
    for path, rows in itertools.groupby(
        sorted(range(len(keys)), key=lambda row: places[row][0]), lambda row: places[row][0]
    ):
        with Path(path).open("rb") if Path(path).is_file() else io.BytesIO() as ark:
            for row in rows:
                try:
                    vector = _vector_at(ark, int(places[row][2]))
                    vectors = np.empty((len(keys), len(vector)), np.float32) if vectors is None else vectors
                    vectors[row] = vector.reshape(vectors.shape[1])
                except (AssertionError, ValueError, RuntimeError, struct.error) as error:
                    complaint = "give `key ark:offset` for an existing Kaldi ark, with finite vectors of one width."
                    raise IsoglossError(locate(scp, {keys[row]: complaint})[0]) from error
    return np.empty((0, 0), np.float32) if vectors is None else vectors


def _vector_at(ark: BinaryIO, offset: int) -> np.ndarray:
    ark.seek(offset)
    is_binary = ark.read(2) == b"\0B"
    ark.seek(offset)
    array = matio.read_matrix_or_vector(ark) if is_binary else matio.read_ascii_mat(ark)
    if not array.size or not np.isfinite(array).all():
        raise ValueError(offset)
    return array.mean(0) if array.ndim == 2 else array


class Matrices:
    """The float matrices or vectors of an scp that isogloss wrote. Only the rows that are asked for are read."""

    def __init__(self, scp: Path) -> None:
        self.places = read_table(scp)

    @cached_property
    def width(self) -> int:
        return self.rows(next(iter(self.places)), 0, 1).shape[1]

    def length(self, key: str) -> int:
        with self._opened(key) as (_, _, shape):
            return shape[0]

    def rows(self, key: str, start: int = 0, stop: int | None = None) -> np.ndarray:
        with self._opened(key) as (descriptor, offset, (length, *width)):
            rows = np.empty(((length if stop is None else min(stop, length)) - start, *width), np.float32)
            if os.preadv(descriptor, [rows], offset + start * rows.strides[0]) < rows.nbytes:
                raise ValueError(key)
        return rows

    @contextmanager
    def _opened(self, key: str) -> Iterator[tuple[int, int, tuple[int, ...]]]:
        """The ark's descriptor, where the entry's numbers start, and its shape."""
        path, _, offset = self.places[key].rpartition(":")
        descriptor = os.open(path, os.O_RDONLY)
        try:
            header = os.pread(descriptor, 15, int(offset))
            layout = {b"\0BFM ": "<6xixi", b"\0BFV ": "<6xi"}[header[:5]]
            yield descriptor, int(offset) + struct.calcsize(layout), struct.unpack_from(layout, header)
        except (KeyError, ValueError, struct.error) as error:
            raise IsoglossError(f"{path} is damaged at {key}. Run its stage again.") from error
        finally:
            os.close(descriptor)
