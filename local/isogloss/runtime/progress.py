"""Progress with the time remaining: a bar on a terminal, and now and then a line in a log."""

import os
import re
import sys
import time

from tqdm import tqdm

LINE = re.compile(r"^PROGRESS: (?P<label>.+?) (?P<done>\d+)/(?P<total>\d+) (?P<unit>[^,]+),", re.MULTILINE)
# A job's log feeds the bar of the run that watches it, which asks for more frequent lines.
INTERVAL_VARIABLE = "ISOGLOSS_PROGRESS_SECONDS"
_BAR = "{desc} {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} {unit}, {remaining} left"


class Progress:
    def __init__(self, label: str, total: float, unit: str, done: float = 0) -> None:
        self.label, self.total, self.done = label, total, done
        self._unit, self._resumed_at = unit, done
        self._started = self._printed = time.monotonic()
        self._interval = float(os.environ.get(INTERVAL_VARIABLE, 15))
        self._bar = (
            tqdm(desc=label, total=total, initial=done, unit=unit, bar_format=_BAR, leave=False, smoothing=0.05)
            if sys.stderr.isatty()
            else None
        )

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def advance(self, amount: float = 1) -> None:
        self.done = min(self.done + amount, self.total)
        now = time.monotonic()
        if self._bar is not None:
            self._bar.total = self.total
            self._bar.update(self.done - self._bar.n)
        elif now - self._printed >= self._interval and self.done > self._resumed_at:
            self._printed = now
            left = tqdm.format_interval(
                (now - self._started) * (self.total - self.done) / (self.done - self._resumed_at)
            )
            print(f"PROGRESS: {self.label} {self.done:.0f}/{self.total:.0f} {self._unit}, {left} left", file=sys.stderr)
