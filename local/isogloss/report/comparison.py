"""`isogloss compare`: several runs' headline figures, and the settings in which they differ."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

from isogloss.errors import IsoglossError
from isogloss.report.document import Table
from isogloss.report.results import RunResults
from isogloss.runtime.provenance import Provenance
from isogloss.runtime.text import read_record
from isogloss.settings.conf import flattened
from isogloss.stats.intervals import with_interval

type _Lines = Iterator[tuple[str, str]]


def compare(runs: Sequence[Path]) -> Table:
    stored = list(map(_results, runs))
    figures, settings = ([dict(lines(one)) for one in stored] for lines in (_figures, _settings))
    rows = [
        (name, *(run.get(name, "") for run in figures)) for name in dict.fromkeys(n for run in figures for n in run)
    ]
    for name in sorted({name for run in settings for name in run}):
        if len({run[name] for run in settings if name in run}) > 1:
            rows.append((name, *(run.get(name, "") for run in settings)))
    return Table(("", *map(str, runs)), rows)


def _results(run: Path) -> RunResults:
    if not (run / "exp" / "results.json").is_file():
        raise IsoglossError(f"{run} has no exp/results.json. Give the workdir of a run that reached its report.")
    return read_record(run / "exp" / "results.json", RunResults)


def _figures(results: RunResults) -> _Lines:
    if "landscape" in results and (identified := results["landscape"]["default"]):
        if claim := results["landscape"].get("claim"):
            yield "landscape, verdict", claim["verdict"]
        for level in ("snippet", "recording"):
            yield f"landscape, macro-F1 per {level}", with_interval(identified[level]["macro_f1"])
    if mismatch := results.get("mismatch"):
        if "recognizer" in mismatch and (test := mismatch["recognizer"].get("test")):
            yield "recogniser, phone error rate", with_interval(test["per"])
        if default := mismatch["default"]:
            yield "mismatch, findings", str(len(default["findings"]))
    if "probe" in results and "skipped" not in results["probe"]["default"]:
        for group, scores in results["probe"]["default"]["groups"].items():
            yield f"probe, {group}", with_interval(scores["score"])
    for name, condition in results["did"]["conditions"].items() if "did" in results else ():
        if claim := condition.get("claim"):
            yield f"did, {name}, verdict", claim["verdict"]
        for system, one in condition["systems"].items():
            accuracy = one["default"][results["did"]["headline"]]["accuracy"]
            yield f"did, {name}, {system}, accuracy in per cent", with_interval(accuracy, ".1f")


def _settings(results: RunResults) -> _Lines:
    for found in cast(dict[str, dict[str, Provenance]], results).values():
        if provenance := found.get("provenance"):
            yield "recipe", provenance["recipe"]
            for of_step in provenance["settings"].values():
                yield from ((".".join(key), str(value)) for key, value in flattened(of_step))
