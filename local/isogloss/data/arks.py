"""Kaldi archives of vectors. No other module imports kaldiio."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np
from kaldiio import matio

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
