"""A line of utils/pipeline.sh that runs something: [JOB=1:N] LOG COMMAND..."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss import commands
from isogloss.pipeline.launch import expand
from isogloss.steps.shortcut import known_current

if TYPE_CHECKING:
    from isogloss.steps.step import Step


class Line:
    def __init__(self, stage: int, words: Sequence[str], force: bool = False) -> None:
        """It is known by its stage and the name of its log."""
        log, program, *arguments = expand(words)[0]
        self.stage, self.name = stage, Path(log).name.partition(".")[0]
        is_step = program == "isogloss" and arguments[:1] and arguments[0] in commands.names()
        self._arguments, self._force = arguments if is_step else [], force

    @functools.cached_property
    def steps(self) -> Sequence[Step]:
        steps = commands.steps_of(self._arguments) if self._arguments else []
        for step in steps:
            step.force = self._force
        return steps

    def __str__(self) -> str:
        return f"stage {self.stage} {self.name}"

    def is_known_current(self) -> bool:
        return not self._force and bool(known_current(self._arguments))

    def note_if_current(self) -> None:
        if not self.is_known_current():
            commands.note_if_current(self._arguments)

    def why_due(self) -> str | None:
        """Any other program has no stamp, and always runs."""
        if not self._arguments:
            return "it keeps no stamp"
        if self.is_known_current():
            return None
        due = {step.name.partition(".")[2]: reason for step in self.steps if (reason := step.why_due())}
        if len(due) == len(self.steps) or not due:
            return next(iter(due.values()), None)
        return f"{next(iter(due.values()))}: {', '.join(due)}"
