"""Arks of per-utterance matrices, with one for each shard."""

import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from isogloss.data.arks import AddEntry, ark_writer
from isogloss.data.tables import Table, read_table, write_table
from isogloss.runtime.jobs import Job, Shards

_ABOUT_SHARDS = 500

type Outcomes = Iterable[tuple[str, Mapping[str, np.ndarray] | str]]
"""Each utterance with its arrays by name, or with the reason why it has none."""
type Mapper = Callable[[Callable[[int], int], list[int]], Iterable[int]]


class ShardedArks:
    def __init__(self, seconds: Mapping[str, float], scratch: Path, home: Path) -> None:
        """Utterances keep the order of `seconds`. `home` is where the files will end up."""
        self._shards, self._home = Shards.by_duration(list(seconds.items()), scratch / "shards", _ABOUT_SHARDS), home

    def compute(self, work: Callable[[list[str]], Outcomes], mapper: Mapper, label: str, job: Job) -> None:
        """`mapper` gives each core a shard at a time."""
        self._shards.compute(job, label, partial(mapper, partial(self._write, work)))

    def gather(self, out: Path) -> Table:
        """Moves the arks to out/arks, writes one scp for each name, and gives the failures."""
        if not self._shards.items:
            return {}
        tables: dict[str, Table] = {}
        for path in list(self._shards.folder.glob("*/*.scp")):
            tables.setdefault(path.name, {}).update(read_table(path))
        failures = tables.pop("failures.scp")
        for name, table in tables.items():
            write_table(out / name, table)
        for path in list(self._shards.folder.rename(out / "arks").glob("*/*.scp")):
            path.unlink()
        return failures

    def _write(self, work: Callable[[list[str]], Outcomes], number: int) -> int:
        writers, failures = dict[str, AddEntry](), {}
        with self._shards.writing(number) as folder, ExitStack() as stack:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            for key, arrays in work(self._shards.items[number]):
                if isinstance(arrays, str):
                    failures[key] = arrays
                    continue
                for name, array in arrays.items():
                    if name not in writers:
                        writers[name] = stack.enter_context(ark_writer(folder, name, self._home / "arks" / str(number)))
                    writers[name](key, array)
            write_table(folder / "failures.scp", failures)
        return number
