"""Stage 12: every system under every condition. Jobs share these runs out, and a rerun keeps the finished ones."""

import logging
import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from isogloss.data.models import write_description
from isogloss.data.tables import read_keys, write_table
from isogloss.did.conditions import Condition, Conditions
from isogloss.did.model import Description
from isogloss.did.scores import Scores, write_scores
from isogloss.did.settings import DidSettings, System
from isogloss.did.systems.training import Inputs, Trainer, Unavailable
from isogloss.runtime.progress import Progress
from isogloss.runtime.text import write_text
from isogloss.stats.fusion import fit_fusion

log = logging.getLogger(__name__)


class Runs:
    def __init__(
        self, inputs: Inputs, settings: DidSettings, seed: int, scratch: Path, why_off: Mapping[str, str]
    ) -> None:
        """`why_off` has the systems whose input stage did not run."""
        self._inputs, self._settings, self._seed, self._scratch, self._why_off = (
            inputs,
            settings,
            seed,
            scratch,
            why_off,
        )
        self._conditions = conditions = Conditions(inputs.data, settings, seed)
        on_curves = [system for system in settings.systems if system in settings.curves.systems]
        runs = [(system, one) for system in dict.fromkeys(settings.systems) for one in conditions.main]
        runs += [(system, one) for system in on_curves for points in conditions.curves.values() for one in points]
        self._runs = [] if conditions.obstacle else runs

    def compute(self, gpus: int, job: int = 1, jobs: int = 1) -> None:
        test = read_keys(self._inputs.data / "test" / "utt2spk")
        trainer = Trainer(self._inputs, self._conditions, test, self._settings, self._seed, gpus)
        own = self._runs[job - 1 :: jobs]
        due = [(system, one) for system, one in own if not (self._scratch / "done" / one.name / system).exists()]
        with Progress("training systems", len(own), "systems", len(own) - len(due)) as progress:
            for system, condition in due:
                folder, done = (self._scratch / state / condition.name / system for state in ("begun", "done"))
                shutil.rmtree(folder / "model", ignore_errors=True)
                try:
                    self._run(trainer, system, condition, folder)
                except Unavailable as reason:
                    write_text(folder / "skipped", f"{reason}\n")
                done.parent.mkdir(parents=True, exist_ok=True)
                folder.rename(done)
                progress.advance()

    def gather(self, out: Path) -> None:
        if self._runs:
            shutil.copytree(self._scratch / "done", out, ignore=shutil.ignore_patterns("epochs"), dirs_exist_ok=True)

    def _run(self, trainer: Trainer, system: System, condition: Condition, folder: Path) -> None:
        if system in self._why_off:
            raise Unavailable(self._why_off[system])
        conditions, trained = self._conditions, trainer.train(system, condition, folder)
        varieties, unknown = conditions.varieties, np.zeros(len(conditions.varieties))
        sets = {"held_out": sorted(condition.held_out), "test": sorted(trainer.test)}
        raw = {name: np.array([trained.scores.get(u, unknown) for u in own], float) for name, own in sets.items()}
        for name, own in sets.items():
            write_scores(folder / f"{name}.raw_scores", own, Scores(varieties, raw[name]))
        unscored = {u: f"{system} has no input for it" for u in trainer.test if u not in trained.scores}
        write_table(folder / "unscored", unscored)
        truth = np.array([conditions.class_of[utterance] for utterance in sets["held_out"]])
        log.info("%s, %s: held-out accuracy %.3f", condition.name, system, np.mean(raw["held_out"].argmax(1) == truth))
        if condition not in conditions.main:
            shutil.rmtree(folder / "model", ignore_errors=True)
        elif trained.network or trained.front:
            counts = np.bincount([conditions.class_of[utterance] for utterance in condition.training])
            description = Description(
                system=system,
                varieties=varieties,
                features=trainer.store.settings,
                network=trained.network,
                calibration=fit_fusion({system: raw["held_out"]}, truth, conditions.speakers(condition.held_out)),
                log_prior=np.log(counts / counts.sum()).tolist(),
            )
            write_description(folder / "model", description)
            if trained.front:
                shutil.copytree(trained.front, folder / "model" / "front")
