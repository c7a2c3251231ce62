"""What was made of each file and row of the corpus."""

import os
from collections import Counter
from pathlib import Path

from isogloss.corpora.listing import Listing
from isogloss.data.audit import some_of


class Account:
    def __init__(self, corpus: Path, listing: Listing) -> None:
        self.corpus, self.listing = corpus, listing
        self.used: set[Path] = set()
        self.passed_over: dict[Path, str] = {}
        """Why a file goes unused, where that is known."""
        self.excluded: dict[Path, dict[str, str]] = {}
        """By recording and by a word for each, the reasons for the parts that were left out."""
        self.problems: list[str] = []
        self._tallies: dict[str, Counter[str]] = {}

    def name(self, path: Path) -> str:
        inside = str(path).removeprefix(f"{self.corpus}/")
        return os.path.relpath(path, self.corpus) if inside.startswith("/") or ".." in inside else inside

    def note(self, line: str) -> None:
        self.listing.notes.append(line)

    def tally(self, heading: str, what: str) -> None:
        """For a note that says in how many files each thing was found."""
        self._tallies.setdefault(heading, Counter())[what] += 1

    def exclude(self, audio: Path, part: str, reason: str) -> None:
        self.excluded.setdefault(audio, {})[part] = reason

    def close(self) -> None:
        for heading, counts in sorted(self._tallies.items()):
            found = [f"{what} ({count:,} file{'s' * (count > 1)})" for what, count in counts.most_common()]
            self.note(f"{heading}: {some_of(found)}")
