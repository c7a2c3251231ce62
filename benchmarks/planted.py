"""The findings of a demo run against the changes that were planted in it."""

import argparse
import sys
from pathlib import Path

from isogloss.data.sheets import read_sheet
from timing import verdict

_KEY = ("variety", "canonical", "recognized")


def rows(path: Path) -> dict[tuple[str, ...], dict[str, str]]:
    return {tuple(row.cells[name] for name in _KEY): row.cells for row in read_sheet(path, _KEY)}


def has_context(found: dict[str, str], planted: dict[str, str]) -> bool:
    """A planted neighbour lies within the word, so a finding may rightly add that the phone is not final."""
    positions = {planted["position"], *(["initial medial"] if planted["before"] else [])}
    same_neighbours = set(found["before"].split()) == set(planted["before"].split()) and not found["after"]
    return found["position"] in positions and same_neighbours


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path, nargs="?", default=Path("egs/demo"))
    workdir = parser.parse_args().workdir
    planted, found = rows(workdir / "downloads/planted.tsv"), rows(workdir / "exp/mismatch/findings.tsv")
    right = {key for key in planted if key in found and has_context(found[key], planted[key])}
    for key in sorted((planted.keys() | found.keys()) - right):
        fault = "missed" if key not in found else "another context" if key in planted else "not planted"
        print(
            fault,
            *key,
            *(found.get(key, {}).get(name, "") for name in ("position", "after", "before", "excess")),
            sep="\t",
        )
    met = verdict(f"per cent of {len(planted)} found with their context", 100 * len(right) / len(planted), 90)
    return verdict("findings that were not planted", len(found.keys() - planted.keys()), 1, at_most=True) and met


if __name__ == "__main__":
    sys.exit(not main())
