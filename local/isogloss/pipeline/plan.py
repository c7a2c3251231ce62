"""The forecast of --dry-run, and the check of the stages before --stage. What a step relies on shows in its paths."""

import itertools
import logging
import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from isogloss.errors import IsoglossError
from isogloss.pipeline.line import Line
from isogloss.settings.conf import flattened
from isogloss.steps.stamps import Stamp
from isogloss.steps.step import Step

log = logging.getLogger(__name__)


class Plan:
    def __init__(self, listing: Path, first_stage: int, force: bool) -> None:
        """`listing` is what utils/run_stages.sh noted of each stanza up to --stop-stage."""
        self._first, self._entries = first_stage, list[Line | str]()
        for record in os.fsdecode(listing.read_bytes()).split("\0\x1e\0")[:-1]:
            stage, kind, *words = record.split("\0")
            is_forced = force and int(stage) >= first_stage
            off = "stage {} {}: off ({})"
            self._entries.append(Line(int(stage), words, is_forced) if kind == "run" else off.format(stage, *words))
        self._lines = [entry for entry in self._entries if isinstance(entry, Line)]
        self._selected = [line for line in self._lines if line.stage >= first_stage]

    def first_known_current(self) -> Iterator[Line]:
        return itertools.takewhile(Line.is_known_current, self._selected)

    def forecast(self) -> Iterator[str]:
        due: list[Line] = []
        for line in self._entries:
            if isinstance(line, str):
                yield line
            elif line.stage >= self._first:
                if not (reason := line.why_due()) and due:
                    waits = " or ".join(source.name for source in self._sources(line) if source in due)
                    reason = waits and f"if the output of {waits} changes"
                for step in line.steps if not any(source in due for source in self._sources(line)) else ():
                    step.preview()
                due += [line] * bool(reason)
                yield f"{line}: would run ({reason})" if reason else f"{line}: up to date"

    def check_earlier_stages(self, named: Collection[str], workdir: Path) -> None:
        """They must have left output that belongs together, and that agrees with the `named` settings."""
        if self._selected == self._lines:
            return
        needed = set(self._selected)
        for line in reversed(self._lines):
            needed.update(self._sources(line) if line in needed else ())
        read = {_real(path) for line in self._selected for step in line.steps for path in step.inputs.files.values()}
        for line in (line for line in self._lines if line in needed and line.stage < self._first):
            if problem := next(self._problems(line, named, read, workdir), None):
                raise IsoglossError(f"{problem}. Run again with --stage {line.stage}.")

    def _problems(self, line: Line, named: Collection[str], read: Collection[Path], workdir: Path) -> Iterator[str]:
        sources, differs = self._sources(line), False
        for step in line.steps:
            if step.output.is_half_published or not (stamp := step.output.stamp()):
                yield f"{line} has left no output in {workdir}"
                return
            for path in (step.out / name for name in stamp["files"]):
                if not path.exists() and _real(path) in read:
                    yield f"{path}, from {line}, is missing"
            if _has_other_input(step, stamp, sources):
                yield f"the input of {line} has changed since it ran"
            for key, was in flattened(stamp["fingerprint"]["settings"]):
                if (now := step.recorded.get(key, was)) != was:
                    differs = True
                    if any(".".join(key[:length]) in named for length in range(1, len(key) + 1)):
                        yield f"{line} ran with {'.'.join(key)} = {was}, not {now}"
        if differs:
            log.warning(
                "%s ran with other settings. Its output is used as it is; --stage %d redoes it.", line, line.stage
            )

    def _sources(self, line: Line) -> list[Line]:
        """Once a stage has run, a folder that it read as a whole, such as the downloads, is no longer needed."""
        paths = {path for step in line.steps for path in step.inputs.files.values()}
        paths |= {path for step in line.steps for path in step.inputs.folders if line.stage >= self._first}
        folders = {folder for path in map(_real, paths) for folder in (path, *path.parents)}
        return [
            one for one in self._lines[: self._lines.index(line)] if any(_real(s.out) in folders for s in one.steps)
        ]


def _has_other_input(step: Step, stamp: Stamp, sources: Sequence[Line]) -> bool:
    """Only earlier steps' files count, and only those that are still there."""
    written, before = [_real(one.out) for source in sources for one in source.steps], stamp["fingerprint"]["inputs"]
    return any(
        role in before
        and any(map(_real(path).is_relative_to, written))
        and step.inputs.digest_of(role) not in (None, before[role])
        for role, path in step.inputs.files.items()
    )


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
