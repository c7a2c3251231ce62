"""`isogloss fuse`: calibration and fusion on the held-out speakers, and every system's figures on the test set."""

import itertools
import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from isogloss.confounds.controls import Controls, listen
from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir
from isogloss.data.tables import read_keys
from isogloss.did.conditions import POOR, Condition, Conditions, whole_corpus
from isogloss.did.results import Amount, ConditionResults, CurvePoint, DidResults, Pair, SystemResults
from isogloss.did.scored_set import ScoredSet
from isogloss.did.scores import Scores, read_score_rows, write_scores
from isogloss.did.settings import DidSettings
from isogloss.errors import IsoglossError
from isogloss.runtime.provenance import Skipped
from isogloss.runtime.text import read_text
from isogloss.stats.fusion import Fusion, fit_fusion
from isogloss.stats.intervals import Estimate

FUSION = "fusion"
log = logging.getLogger(__name__)


def evaluate(data: Path, runs: Path, out: Path, settings: DidSettings, seed: int) -> DidResults | Skipped:
    """`runs` is what `isogloss train-did` wrote."""
    conditions, test = Conditions(data, settings, seed), load_data_dir(data / "test", ("utt2spk", "utt2lang"))
    results: DidResults | Skipped
    if not set(test["utt2lang"].values()) & set(conditions.varieties):
        results = {"skipped": "data/test has none of the varieties of data/train"}
    elif conditions.why_impossible:
        results = {"skipped": conditions.why_impossible}
    elif absent := [system for system in settings.systems if not (runs / POOR / system).exists()]:
        raise IsoglossError(f"{runs} holds no system {absent[0]}. Train it with `isogloss train-did`.")
    else:
        corpus = whole_corpus(data)
        controls = Controls.of(corpus, listen(corpus, data / "all"))
        (test_set := ScoredSet(corpus, test, conditions.varieties, settings.bootstrap, seed)).write(out)
        results = _Evaluation(corpus, controls, test_set, conditions, runs, out, settings).results()
    if "skipped" in results:
        log.warning("No dialect identification: %s", results["skipped"])
    return results


@dataclass
class _Evaluation:
    corpus: DataDir
    controls: Controls
    test_set: ScoredSet
    conditions: Conditions
    runs: Path
    out: Path
    settings: DidSettings

    def results(self) -> DidResults | Skipped:
        by_condition = {condition.name: self._condition(condition) for condition in self.conditions.main}
        if not any(one["systems"] for one in by_condition.values()):
            reasons = by_condition[POOR]["not_run"]
            return {"skipped": "; ".join(f"{system}: {reason}" for system, reason in reasons.items())}
        return {
            "varieties": self.conditions.varieties,
            "test": {name: part.size for name, part in self.test_set.parts.items()},
            "headline": self.test_set.headline,
            "shared": len(self.test_set.shared),
            "left_out": len(self.test_set.left_out),
            "conditions": by_condition,
            "curves": self._curves(),
        }

    def _condition(self, condition: Condition) -> ConditionResults:
        folders: dict[str, Path] = {system: self.runs / condition.name / system for system in self.settings.systems}
        ran = {system: folder for system, folder in folders.items() if not (folder / "skipped").exists()}
        not_run = {name: read_text(folder / "skipped").strip() for name, folder in folders.items() if name not in ran}
        raw = {system: self._test_scores(folder) for system, folder in ran.items()}
        fusions, systems = self._fusions(condition, ran), dict[str, SystemResults]()
        calibrated = {name: fusion(raw) for name, fusion in fusions.items()}
        for name, scores in calibrated.items():
            path = self.out / condition.name / name / "scores"
            write_scores(path, self.test_set.utterances, Scores(self.conditions.varieties, scores))
            by_duration, confusion, det = self.test_set.details(scores)
            systems[name] = {
                "by_duration": by_duration,
                "confusion": confusion,
                "det": det,
                "default": self.test_set.figures(scores),
                "paper": self.test_set.figures(raw[name], as_given=True) if name in ran else None,
                "weights": fusions[name].weights,
                "unscored": len(read_keys(ran[name] / "unscored")) if name in ran else 0,
            }
        pairs: list[Pair] = [
            {"first": first, "second": second, **self.test_set.compare(calibrated[first], calibrated[second])}
            for second, first in itertools.combinations(calibrated, 2)
        ]
        source, target, held_out = map(self._amount, condition[1:])
        claim = self.test_set.claim([*calibrated.values()][-1], self.controls) if calibrated else None
        return ConditionResults(
            source=source, target=target, held_out=held_out, systems=systems, not_run=not_run, pairs=pairs, claim=claim
        )

    def _fusions(self, condition: Condition, folders: dict[str, Path]) -> dict[str, Fusion]:
        """Each system's calibration, and last the fusion of all."""
        held_out = sorted(condition.held_out)
        scores = {name: read_score_rows(folder / "held_out.raw_scores", held_out) for name, folder in folders.items()}
        truth = np.array([self.conditions.class_of[utterance] for utterance in held_out])
        in_target = np.isin(held_out, self.conditions.main[0].held_out, invert=True)
        members = {name: {name: system_scores} for name, system_scores in scores.items()} | (
            {FUSION: scores} if len(scores) > 1 else {}
        )
        return {
            name: fit_fusion(member_scores, truth, self.conditions.speakers(held_out), in_target)
            for name, member_scores in members.items()
        }

    def _curves(self) -> dict[str, dict[str, list[CurvePoint]]]:
        """Raw accuracy. The poor condition ends one curve and starts the other."""
        main, curves = self.conditions.main, dict[str, dict[str, list[CurvePoint]]]()
        for kind, between in self.conditions.curves.items():
            points = [*between, main[0]] if kind == "mismatched" else [main[0], *between, main[-1]]
            for system in self.settings.curves.systems if between else ():
                folders = [self.runs / point.name / system for point in points]
                if all((folder / "test.raw_scores").exists() for folder in folders):
                    curves.setdefault(kind, {})[system] = [
                        {
                            **self._amount(point.source if kind == "mismatched" else point.target),
                            "accuracy": self._accuracy(folder),
                        }
                        for point, folder in zip(points, folders, strict=True)
                    ]
        return curves

    def _accuracy(self, folder: Path) -> Estimate:
        return self.test_set.figures(self._test_scores(folder))[self.test_set.headline]["accuracy"]

    def _test_scores(self, folder: Path) -> np.ndarray:
        return read_score_rows(folder / "test.raw_scores", self.test_set.utterances)

    def _amount(self, utterances: list[str]) -> Amount:
        seconds = self.corpus.tables.get("utt2dur")
        hours = sum(float(seconds[utterance]) for utterance in utterances) / 3600 if seconds else None
        return {"utterances": len(utterances), "speakers": self.conditions.speakers(utterances), "hours": hours}
