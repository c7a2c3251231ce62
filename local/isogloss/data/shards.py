"""Arks of per-utterance matrices, written in shards: jobs share them out, and a rerun keeps the finished ones."""

import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from isogloss.data.arks import AddEntry, ark_writer
from isogloss.data.selection import balanced_runs
from isogloss.data.tables import Table, read_table, write_table
from isogloss.runtime.progress import Progress

_SHARD_SECONDS = 240
_MOST_SHARDS = 500

type Outcomes = Iterable[tuple[str, Mapping[str, np.ndarray] | str]]
"""Each utterance with its arrays by name, or with the reason why it has none."""
type Mapper = Callable[[Callable[[int], None], Sequence[int]], Iterator[None]]


class Shards:
    def __init__(self, seconds: Mapping[str, float], scratch: Path, home: Path) -> None:
        """Utterances keep the order of `seconds`. The shards are the same for any number of jobs."""
        keys, self._scratch, self._home = list(seconds), scratch / "shards", home
        count = min(2 * math.ceil(sum(seconds.values()) / _SHARD_SECONDS / 2), _MOST_SHARDS, len(keys))
        self._keys = [keys[run.start : run.stop] for run in balanced_runs(list(seconds.values()), count)]

    def compute(self, work: Callable[[list[str]], Outcomes], mapper: Mapper, label: str, job: int, jobs: int) -> None:
        """`mapper` gives each core a shard at a time."""
        own = range(job - 1, len(self._keys), jobs)
        due = [number for number in own if not (self._scratch / str(number)).exists()]
        with Progress(label, len(own), "shards", len(own) - len(due)) as progress:
            for _ in mapper(lambda number: self._write(number, work(self._keys[number])), due):
                progress.advance()

    def gather(self, out: Path) -> Table:
        """Moves the arks to out/arks, writes one scp for each name, and gives the failures."""
        tables: dict[str, Table] = {}
        for path in list(self._scratch.glob("[0-9]*/*.scp")):
            tables.setdefault(path.name, {}).update(read_table(path))
        failures = tables.pop("failures.scp")
        for name, table in tables.items():
            write_table(out / name, table)
        for path in list(self._scratch.rename(out / "arks").glob("*/*.scp")):
            path.unlink()
        return failures

    def _write(self, number: int, outcomes: Outcomes) -> None:
        folder = self._scratch.with_name(f"shard{number}")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        writers: dict[str, AddEntry] = {}
        failures = {}
        with ExitStack() as stack:
            for key, arrays in outcomes:
                if isinstance(arrays, str):
                    failures[key] = arrays
                    continue
                for name, array in arrays.items():
                    if name not in writers:
                        writers[name] = stack.enter_context(ark_writer(folder, name, self._home / "arks" / str(number)))
                    writers[name](key, array)
        write_table(folder / "failures.scp", failures)
        self._scratch.mkdir(exist_ok=True)
        folder.rename(self._scratch / str(number))
