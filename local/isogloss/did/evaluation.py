"""Stage 13: calibration and fusion on the held-out speakers, and every system's figures on the test set."""

import itertools
import logging
from pathlib import Path
from typing import Any

import numpy as np

from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir
from isogloss.data.splits import independent_units
from isogloss.data.tables import read_keys, write_table
from isogloss.data.text import read_text, write_json
from isogloss.did.conditions import Condition, Conditions
from isogloss.did.judge import Judge
from isogloss.did.scores import Scores, read_own_scores, write_scores
from isogloss.did.settings import DidSettings
from isogloss.stats.fusion import fit_fusion

FORMAT_VERSION = 1
FUSION = "fusion"
log = logging.getLogger(__name__)

type Results = dict[str, Any]


def evaluate(data: Path, runs: Path, out: Path, settings: DidSettings, seed: int, record: Results) -> None:
    """`runs` is stage 12's output. `record` joins the results."""
    conditions, results = Conditions(data, settings, seed), {"format_version": FORMAT_VERSION, **record}
    test = load_data_dir(data / "test", ("utt2spk", "utt2lang"))
    if not set(test["utt2lang"].values()) & set(conditions.varieties):
        results["skipped"] = "data/test has none of the varieties of data/train"
    elif conditions.obstacle:
        results["skipped"] = conditions.obstacle
    else:
        results |= _Evaluation(load_data_dir(data / "all", ()), test, conditions, runs, out, settings, seed).results()
    if "skipped" in results:
        log.warning("No dialect identification: %s", results["skipped"])
    write_json(out / "results.json", results)


class _Evaluation:
    def __init__(
        self,
        data: DataDir,
        test: DataDir,
        conditions: Conditions,
        runs: Path,
        out: Path,
        settings: DidSettings,
        seed: int,
    ) -> None:
        self._conditions, self._runs, self._out, self._settings = conditions, runs, out, settings
        self._data, labels, unit_of = data, test["utt2lang"], independent_units(data)
        self._unknown = {u: f"nothing was trained for {v}" for u, v in labels.items() if v not in conditions.varieties}
        write_table(out / "left_out", self._unknown)
        self._test = [utterance for utterance in test.utterances if utterance not in self._unknown]
        test.subset(self._test).write(out / "test")
        heard = {unit for utterance, unit in unit_of.items() if utterance not in labels}
        units = np.array([unit_of[utterance] for utterance in self._test])
        truth = np.searchsorted(conditions.varieties, [labels[utterance] for utterance in self._test])
        unshared = np.array([unit not in heard for unit in units])
        write_table(out / "shared", dict.fromkeys(np.compress(~unshared, self._test).tolist(), ""))
        self._shared = int((~unshared).sum())
        self._parts = {"all": np.ones(len(truth), bool)} | ({"unshared": unshared} if self._shared else {})
        self._judges = {
            name: Judge(truth[own], units[own], settings.bootstrap, seed)
            for name, own in self._parts.items()
            if own.any()
        }
        self._headline = list(self._judges)[-1]
        self._sizes = {
            name: {
                "utterances": int(own.sum()),
                "speakers": len(set(units[own])),
                "commonest": 100 * np.bincount(truth[own]).max() / own.sum(),
            }
            for name, own in self._parts.items()
            if own.any()
        }
        self._seconds = np.array([test["utt2dur"][u] for u in self._test], float) if "utt2dur" in test else None

    def results(self) -> Results:
        by_condition = {condition.name: self._condition(condition) for condition in self._conditions.main}
        if not any(one["systems"] for one in by_condition.values()):
            reasons = by_condition[self._conditions.main[0].name]["not_run"]
            return {"skipped": "; ".join(f"{system}: {reason}" for system, reason in reasons.items())}
        return {
            "varieties": self._conditions.varieties,
            "test": self._sizes,
            "headline": self._headline,
            "shared": self._shared,
            "left_out": len(self._unknown),
            "conditions": by_condition,
            "curves": self._curves(),
        }

    def _condition(self, condition: Condition) -> Results:
        folders: dict[str, Path] = {system: self._runs / condition.name / system for system in self._settings.systems}
        not_run = {
            name: read_text(one / "skipped").strip() for name, one in folders.items() if (one / "skipped").exists()
        }
        ran, held_out = [system for system in folders if system not in not_run], sorted(condition.held_out)
        developed = {system: read_own_scores(folders[system] / "held_out.raw_scores", held_out) for system in ran}
        raw = {system: read_own_scores(folders[system] / "test.raw_scores", self._test) for system in ran}
        truth = np.array([self._conditions.class_of[utterance] for utterance in held_out])
        members = {system: {system: developed[system]} for system in ran} | ({FUSION: developed} if ran[1:] else {})
        fusions = {name: fit_fusion(own, truth, self._conditions.speakers(held_out)) for name, own in members.items()}
        calibrated = {name: fusion(raw) for name, fusion in fusions.items()}
        systems = {}
        for name, scores in calibrated.items():
            write_scores(
                self._out / condition.name / name / "scores", self._test, Scores(self._conditions.varieties, scores)
            )
            systems[name] = self._system(scores, raw.get(name)) | {"weights": fusions[name].weights}
            systems[name]["unscored"] = len(read_keys(folders[name] / "unscored")) if name in folders else 0
        judge, own = self._judges[self._headline], self._parts[self._headline]
        pairs = [
            {"first": first, "second": second, **judge.compare(calibrated[first][own], calibrated[second][own])}
            for second, first in itertools.combinations(calibrated, 2)
        ]
        amounts = {name: self._amount(getattr(condition, name)) for name in ("source", "target", "held_out")}
        return amounts | {"systems": systems, "not_run": not_run, "pairs": pairs}

    def _system(self, calibrated: np.ndarray, raw: np.ndarray | None) -> Results:
        def by_part(scores: np.ndarray) -> Results:
            return {name: judge.figures(scores[self._parts[name]]) for name, judge in self._judges.items()}

        judge, own = self._judges[self._headline], self._parts[self._headline]
        return {
            "default": by_part(calibrated),
            "paper": None if raw is None else by_part(raw),
            "by_duration": {} if self._seconds is None else judge.by_duration(calibrated[own], self._seconds[own]),
            "confusion": judge.confusion(calibrated[own]),
            "det": judge.det(calibrated[own]),
        }

    def _curves(self) -> Results:
        """Raw accuracy. The poor condition ends one curve and starts the other."""
        main, judge, own = self._conditions.main, self._judges[self._headline], self._parts[self._headline]
        curves: Results = {}
        for kind, between in self._conditions.curves.items():
            points = [*between, main[0]] if kind == "mismatched" else [main[0], *between, main[-1]]
            for system in self._settings.curves.systems if between else ():
                paths = [self._runs / point.name / system / "test.raw_scores" for point in points]
                if all(path.exists() for path in paths):
                    curves.setdefault(kind, {})[system] = [
                        self._amount(point.source if kind == "mismatched" else point.target)
                        | {"accuracy": judge.figures(read_own_scores(path, self._test)[own])["accuracy"]}
                        for point, path in zip(points, paths, strict=True)
                    ]
        return curves

    def _amount(self, utterances: list[str]) -> Results:
        hours = sum(float(self._data["utt2dur"][u]) for u in utterances) / 3600 if "utt2dur" in self._data else None
        return {"utterances": len(utterances), "speakers": self._conditions.speakers(utterances), "hours": hours}
