"""The one way that work is split: into shards, which jobs share out and a rerun keeps."""

import bisect
import itertools
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

_SHARD_SECONDS = 120.0
# Very short clips would otherwise make shards that hold more vectors than audio.
_SHARD_ITEMS = 512

log = logging.getLogger(__name__)


class Job(NamedTuple):
    """Kaldi's JOB=1:N."""

    number: int = 1
    of: int = 1
    gpus: int = 0


class Hardware(NamedTuple):
    """What a network trains on."""

    gpus: int = 0
    """On each node."""
    cpu_processes: int = 1
    node: int = 0
    nodes: int = 1
    meeting: str | None = None
    """Where the nodes find one another, as torch.distributed takes it."""

    @property
    def processes(self) -> int:
        """On each node."""
        return self.gpus or self.cpu_processes


class Shards[T]:
    """Shards depend on the items alone, so neither the number of jobs nor a restart changes a result."""

    def __init__(self, items: list[list[T]], weights: Sequence[float], unit: str, folder: Path) -> None:
        self.items, self._weights, self._unit, self.folder = items, weights, unit, folder

    @classmethod
    def by_duration(cls, timed: Sequence[tuple[T, float]], folder: Path, about: int | None = None) -> Shards[T]:
        """Runs of two minutes of audio, or longer ones if that would make more than `about` shards."""
        longest, most = _SHARD_SECONDS, _SHARD_ITEMS
        if about:
            longest, most = max(longest, sum(seconds for _, seconds in timed) / about), len(timed)
        items: list[list[T]] = []
        totals: list[float] = []
        for item, seconds in timed:
            if not items or totals[-1] + seconds > longest + 1e-3 or len(items[-1]) == most:
                items.append([])
                totals.append(0)
            items[-1].append(item)
            totals[-1] += seconds
        return cls(items, totals, "s of audio", folder)

    def path(self, number: int) -> Path:
        return self.folder / str(number)

    @contextmanager
    def writing(self, number: int) -> Iterator[Path]:
        """Where to write a shard's file or folder. What a killed job left there is still there."""
        self.folder.mkdir(parents=True, exist_ok=True)
        yield (unfinished := self.path(number).with_suffix(".partial"))
        unfinished.replace(self.path(number))

    def compute(self, job: Job, label: str, work: Callable[[list[int]], Iterable[int]], together: int = 1) -> None:
        """`work` writes the job's shards that are not yet on disk, and yields each number when that is done.

        Runs of `together` shards go to one job, and are redone as one.
        """
        from isogloss.runtime.progress import Progress

        groups = list(itertools.batched(range(len(self.items)), together, strict=False))
        mine = [groups[n] for n in balanced_runs(list(map(self._weight, groups)), job.of)[job.number - 1]]
        share = list(itertools.chain(*mine))
        due = [number for group in mine if not all(self.path(n).exists() for n in group) for number in group]
        log.info("This job has %d of its %d shards left", len(due), len(share))
        with Progress(label, total := self._weight(share), self._unit, total - self._weight(due)) as progress:
            for number in work(due) if due else ():
                progress.advance(self._weights[number])

    def _weight(self, numbers: Iterable[int]) -> float:
        return math.fsum(self._weights[number] for number in numbers)


def balanced_runs(weights: Sequence[float], parts: int) -> list[range]:
    """Consecutive runs of about equal weight. None is empty while there are enough items."""
    middles = [end - weight / 2 for end, weight in zip(itertools.accumulate(weights), weights, strict=True)]
    cuts, total = [0], sum(weights)
    for part in range(1, parts):
        even = bisect.bisect_left(middles, total * part / parts)
        cuts.append(min(max(min(even, len(weights) - (parts - part)), cuts[-1] + 1), len(weights)))
    return list(itertools.starmap(range, itertools.pairwise([*cuts, len(weights)])))
