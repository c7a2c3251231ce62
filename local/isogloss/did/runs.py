"""One system under every condition, each a shard."""

import importlib
import logging
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from isogloss.data.models import write_description
from isogloss.data.tables import write_table
from isogloss.did.conditions import Condition
from isogloss.did.features.store import FeatureStore
from isogloss.did.model import Description
from isogloss.did.scores import Scores, write_scores
from isogloss.did.system_table import SYSTEMS
from isogloss.did.systems.base import Task, Trained, Unavailable
from isogloss.runtime.jobs import Job, Shards
from isogloss.runtime.text import write_text
from isogloss.stats.fusion import fit_fusion

log = logging.getLogger(__name__)


class Runs:
    def __init__(self, task: Task, why_not: str | None, scratch: Path) -> None:
        """`why_not` says which input the system lacks."""
        self._task, self._why_not, conditions = task, why_not, task.conditions
        curves = conditions.curves.values() if task.system in task.settings.curves.systems else ()
        wanted = [] if conditions.why_impossible else [*conditions.main, *(one for curve in curves for one in curve)]
        self._shards = Shards([[one] for one in wanted], [1] * len(wanted), "conditions", scratch / "shards")

    def compute(self, job: Job) -> None:
        self._shards.compute(job, f"training {self._task.system}", self._run_each)

    def gather(self, out: Path) -> None:
        for number, [condition] in enumerate(self._shards.items):
            place = out / condition.name / self._task.system
            shutil.copytree(self._shards.path(number), place, ignore=shutil.ignore_patterns("epochs"))

    def _run_each(self, numbers: list[int]) -> Iterator[int]:
        for number in numbers:
            with self._shards.writing(number) as folder:
                shutil.rmtree(folder / "model", ignore_errors=True)
                try:
                    self._run(self._shards.items[number][0], folder)
                except Unavailable as reason:
                    write_text(folder / "skipped", f"{reason}\n")
            yield number

    def _run(self, condition: Condition, folder: Path) -> None:
        if self._why_not:
            raise Unavailable(self._why_not)
        task, system, conditions = self._task, self._task.system, self._task.conditions
        module = importlib.import_module(f"isogloss.did.systems.{SYSTEMS[system].module}")
        trained: Trained = module.train(task, condition, folder)
        varieties, unknown = conditions.varieties, np.zeros(len(conditions.varieties))
        sets = {"held_out": sorted(condition.held_out), "test": sorted(task.test)}
        raw = {name: np.array([trained.scores.get(u, unknown) for u in part], float) for name, part in sets.items()}
        for name, part in sets.items():
            write_scores(folder / f"{name}.raw_scores", part, Scores(varieties, raw[name]))
        unscored = {u: f"{system} has no input for it" for u in task.test if u not in trained.scores}
        write_table(folder / "unscored", unscored)
        truth = np.array([conditions.class_of[utterance] for utterance in sets["held_out"]])
        log.info("%s, %s: held-out accuracy %.3f", condition.name, system, np.mean(raw["held_out"].argmax(1) == truth))
        if condition not in conditions.main:
            shutil.rmtree(folder / "model", ignore_errors=True)
        elif trained.network or trained.front:
            fitted = fit_fusion({system: raw["held_out"]}, truth, conditions.speakers(condition.held_out))
            log_prior = self._learnt_prior(condition) * min(fitted.weights[system], 1)
            description = Description(
                system=system,
                varieties=varieties,
                features=FeatureStore(task.inputs["features"]).settings,
                network=trained.network,
                calibration=fitted._replace(offsets=(-log_prior).tolist()),
                log_prior=log_prior.tolist(),
            )
            write_description(folder / "model", description)
            if trained.front:
                shutil.copytree(trained.front, folder / "model" / "front")

    def _learnt_prior(self, condition: Condition) -> np.ndarray:
        """The log prior that the scores already hold. A model keeps it apart, so that it can be left out."""
        weights, conditions = self._task.weights(condition), self._task.conditions
        if self._task.system == "ivector_cosine":
            return np.zeros(len(conditions.varieties))
        counts = np.bincount([conditions.class_of[utterance] for utterance in weights], list(weights.values()))
        return np.log(counts / counts.sum())
