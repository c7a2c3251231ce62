"""`isogloss mismatch` at the paper's scale, and how often it finds something in simulated data with nothing to find."""

import argparse
import logging
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from isogloss.mismatch.entry import Files, analyse_files
from isogloss.phones.mfa import programs
from isogloss.pipeline.settings import all_settings
from isogloss.settings.conf import Conf
from simulation import rewriting, simulate
from timing import Cost, machine, time_command, time_script, verdict

# Speakers of the reference and of the dialect, and utterances of 50 phones for each speaker.
_NULL_DESIGNS = ((50, 50, 20), (70, 8, 20), (6, 50, 20), (5, 5, 100))


def at_scale(folder: Path, utterances: int) -> Cost:
    changes = {"east": rewriting("we", "e", 0.35), "west": rewriting("u a", "wa")}
    simulate(folder, {"standard": 34, "east": 33, "west": 33}, utterances // 100, 9, changes, seed=0)
    files = folder / "canonical", folder / "recognized"
    ours = time_command("mismatch", folder, *files, folder / "out", "--reference", "standard")
    with mock.patch.dict(os.environ, PATH=f"{os.environ['PATH']}{os.pathsep}{programs()}"):
        theirs = time_script("mismatch", folder, *files, "standard")
    print(f"{utterances:,} utterances: isogloss {ours}, align-text and a script {theirs}")
    return ours


def false_alarms(folder: Path, design: tuple[int, int, int], runs: int) -> tuple[float, float]:
    """The per cent of runs with any finding, by default and under the paper's protocol. No effect is too small."""
    settings, counts = all_settings(Conf()).mismatch.model_copy(update={"min_excess": 0}), [0, 0]
    for seed in range(runs):
        simulate(folder, {"standard": design[0], "dialect": design[1]}, design[2], 10, {}, seed)
        found = analyse_files(Files(folder, folder / "canonical", folder / "recognized"), folder / "out", settings)
        counts = [counts[0] + bool(found["default"]["findings"]), counts[1] + bool(found["paper"]["unique"])]
    return 100 * counts[0] / runs, 100 * counts[1] / runs


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="of each null design")
    runs, met = parser.parse_args().runs, []
    logging.disable(logging.WARNING)
    print(machine())
    with tempfile.TemporaryDirectory() as name:
        at_scale(Path(name), 7_000)
        seconds, gigabytes = at_scale(Path(name), 70_000)
        met.append(verdict("70,000 utterances, seconds", seconds, 60, at_most=True))
        met.append(verdict("70,000 utterances, GB", gigabytes, 2, at_most=True))
        for design in _NULL_DESIGNS if runs else ():
            default, paper = false_alarms(Path(name), design, runs)
            what = (
                f"{design[0]} against {design[1]} speakers, per cent of null runs with a finding (paper: {paper:.0f})"
            )
            met.append(verdict(what, default, 5, at_most=True))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
