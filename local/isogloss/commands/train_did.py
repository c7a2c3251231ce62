"""Train dialect identification systems, without and with labels from the target domain.

Each system gets OUT/<condition>/<system>/, with raw scores and any model for `isogloss identify`, and has a stamp
of its own. One whose input is not given is skipped.

Example:
  isogloss train-did data exp/did --systems mfcc,z1 --features dump/features --fhvae exp/fhvae
"""

import logging
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Self

from isogloss.classifier.settings import ClassifierSettings
from isogloss.did.settings import DidSettings
from isogloss.did.system_table import SYSTEMS
from isogloss.errors import IsoglossError
from isogloss.runtime.code import module_file
from isogloss.settings.conf import Conf
from isogloss.steps.arguments import GPUS, JOB, WITHOUT, alias, option, path
from isogloss.steps.conditions import DATA_HELP, declare_conditions
from isogloss.steps.step import Step

log = logging.getLogger(__name__)


class TrainDid(Step):
    data, out = path(DATA_HELP), path("gets a folder for each condition")
    systems = alias("did.systems", "A,B", f"some of {', '.join(SYSTEMS)}")
    features = option(Path, "DIR", "of `isogloss features`")
    fhvae = option(Path, "DIR", "with an FHVAE's model/, and what `isogloss extract` made with it")
    bottleneck = option(Path, "DIR", "the same, for a bottleneck network")
    ivectors = option(Path, "DIR", "the same, for an i-vector extractor; or a folder with only ivectors.ark")
    embeddings, phones = option(Path, "DIR", "of `isogloss embed`"), option(Path, "DIR", "of `isogloss recognize`")
    channel_embeddings = option(Path, "DIR", "of dev and test after `isogloss channel`, in place of their own")
    channel_phones = option(Path, "DIR", "the same, for --phones")
    without, share, ngpu = WITHOUT, JOB, GPUS
    system: str
    place: int
    """Among the systems."""

    @classmethod
    def all_of(cls, options: Namespace, conf: Conf) -> list[Self]:
        systems = dict.fromkeys(conf.get("did", DidSettings).systems)
        steps = [cls(Namespace(**vars(options), system=name, place=n), conf) for n, name in enumerate(systems)]
        if not options.without and all(step.why_not for step in steps):
            raise IsoglossError(f"no system has its input. For {steps[0].system}, {steps[0].why_not}.")
        return steps

    def declare(self) -> None:
        self.name, system = f"train_did.{self.system}", SYSTEMS[self.system]
        self.settings, self.seed = self.conf.get("did", DidSettings), declare_conditions(self, self.data)
        self.classifier = self.conf.get("landscape", ClassifierSettings)
        values = self.settings.model_dump(mode="json")
        for key in system.settings:
            self.record(key, self.classifier.model_dump() if key == "landscape" else values[key.removeprefix("did.")])
        if self.system in self.settings.curves.systems:
            self.record("did.curves.shares", self.settings.curves.shares)
        self.code.append(module_file(f"isogloss.did.systems.{system.module}"))

        self.folders = {name: folder for name in system.inputs if (folder := getattr(self, name))}
        lacking = next((name for name in system.required if name not in self.folders), None)
        self.why_not = lacking and dict(self.without).get(lacking, f"it needs --{lacking}")
        if self.why_not:
            return self.record("skipped", self.why_not)
        for role in system.reads:
            name, _, file = role.partition("/")
            if name in self.folders:
                self._reader(role)(role, self.folders[name] / file)

    def _reader(self, role: str) -> Callable[[str, Path], None]:
        if role.endswith(".scp") and not role.startswith("data/"):
            return self.inputs.archive
        if role.endswith("embeddings/"):
            return self.inputs.embeddings
        return self.inputs.folder if role.endswith("/model") else self.inputs.file

    def compute(self) -> None:
        from isogloss.did.runs import Runs
        from isogloss.did.systems.base import Task

        if self.why_not and not self.without:
            log.warning("%s is skipped: %s", self.system, self.why_not)
        settings = self.settings, self.classifier, self.seed, self.ngpu, self.provenance
        self.runs = Runs(Task(self.system, self.data, self.folders, *settings), self.why_not, self.output.scratch)
        # Each system has few conditions, so each starts at another job.
        first = self.place * max(self.job.of // len(self.settings.systems), 1)
        self.runs.compute(self.job._replace(number=(self.job.number - 1 - first) % self.job.of + 1))

    def write(self, staging: Path) -> None:
        self.runs.gather(staging)
