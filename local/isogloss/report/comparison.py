"""`isogloss compare`: several runs' headline figures, and the settings in which they differ."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from isogloss.errors import IsoglossError
from isogloss.report.document import Table
from isogloss.runtime.text import read_json
from isogloss.stats.intervals import with_interval

type _Lines = Iterator[tuple[str, str]]


def compare(runs: Sequence[Path]) -> Table:
    stored = list(map(_results, runs))
    figures, settings = ([dict(lines(one)) for one in stored] for lines in (_figures, _settings))
    rows = [
        (name, *(own.get(name, "") for own in figures)) for name in dict.fromkeys(n for own in figures for n in own)
    ]
    for name in sorted({name for own in settings for name in own}):
        if len({own[name] for own in settings if name in own}) > 1:
            rows.append((name, *(own.get(name, "") for own in settings)))
    return Table(("", *map(str, runs)), rows)


def _results(run: Path) -> dict[str, Any]:
    if not (run / "exp" / "results.json").is_file():
        raise IsoglossError(f"{run} has no exp/results.json. Give the workdir of a run that reached its report.")
    return read_json(run / "exp" / "results.json")


def _figures(results: dict[str, Any]) -> _Lines:
    if default := results.get("landscape", {}).get("default"):
        for level in ("snippet", "recording"):
            yield f"landscape, macro-F1 per {level}", with_interval(default[level]["macro_f1"])
    if test := results.get("mismatch", {}).get("recognizer", {}).get("test"):
        yield "recogniser, phone error rate", with_interval(test["per"])
    if default := results.get("mismatch", {}).get("default"):
        yield "mismatch, findings", str(len(default["findings"]))
    for group, one in results.get("probe", {}).get("default", {}).get("groups", {}).items():
        yield f"probe, {group}", with_interval(one["score"])
    for name, condition in results.get("did", {}).get("conditions", {}).items():
        for system, one in condition["systems"].items():
            accuracy = one["default"][results["did"]["headline"]]["accuracy"]
            yield f"did, {name}, {system}, accuracy in per cent", with_interval(accuracy, ".1f")


def _settings(results: dict[str, Any]) -> _Lines:
    def flattened(prefix: str, value: Any) -> _Lines:
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from flattened(f"{prefix}.{key}".lstrip("."), inner)
        else:
            yield prefix, str(value)

    for found in results.values():
        yield "recipe", found["provenance"]["recipe"]
        for of_stage in found["provenance"]["settings"].values():
            yield from flattened("", of_stage)
