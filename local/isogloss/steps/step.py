"""A step: explicit inputs and settings, one output folder, and a stamp that says whether it is current."""

import functools
import json
import logging
import os
import shutil
import sys
from abc import ABC, abstractmethod
from argparse import Namespace
from collections.abc import Collection, Mapping
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Self

from pydantic import BaseModel, NonNegativeInt

from isogloss.errors import IsoglossError, raise_problems
from isogloss.runtime.code import code_digest
from isogloss.runtime.digests import files_under
from isogloss.runtime.jobs import Hardware, Job
from isogloss.runtime.provenance import Provenance, versions
from isogloss.runtime.text import write_json
from isogloss.settings import KeyPath
from isogloss.settings.conf import Conf, flattened, nested
from isogloss.steps.inputs import Inputs
from isogloss.steps.lock import Lock
from isogloss.steps.output import Output
from isogloss.steps.stamps import Fingerprint

_RESULTS_FORMAT = 1

log = logging.getLogger(__name__)


class Step(ABC):
    """Its attributes declare the command's arguments, and then hold them. Heavy imports wait for the work."""

    name: str
    """Of its stamp. It is that of the command's module, unless `declare` changes it."""
    out: Path
    required: list[Path]
    force = False
    share = (1, 1)
    ngpu = 0
    decoded: Path | None = None
    trains_across_nodes = False
    dist_launcher: str | None = None
    dist_init_method: str | None = None
    cache_only = False

    def __init__(self, options: Namespace, conf: Conf) -> None:
        self.name = type(self).__module__.rpartition(".")[2]
        vars(self).update(vars(options))
        self.conf, self.inputs, self.job = conf, Inputs(), Job(*self.share, self.ngpu)
        self.recorded: dict[KeyPath, object] = {}
        """The settings that decide its output."""
        self.code = [Path(str(sys.modules[type(self).__module__].__file__))]
        """All that these files import counts too."""
        self.declare()
        self.output = Output(self.out, self.name)

    @classmethod
    def all_of(cls, options: Namespace, conf: Conf) -> list[Self]:
        """A command may have several steps, with a stamp each."""
        return [cls(options, conf)]

    @abstractmethod
    def declare(self) -> None:
        """Take the settings with `setting`, and name what is read in `inputs`."""

    def compute(self) -> None:  # noqa: B027
        """This job's share of the work, into `output.scratch`."""

    @abstractmethod
    def write(self, staging: Path) -> None:
        """Once every job has computed, write the files. They are then moved into `out`."""

    def preview(self) -> None:  # noqa: B027
        """For a dry run: log what it would make of its input, and write nothing."""

    def setting[T](self, key: str, kind: type[T], unused: Collection[str] = ()) -> T:
        """A section or one setting, which the stamp then records."""
        value = self.conf.get(key, kind)
        self.record(key, value.model_dump(mode="json", exclude=set(unused)) if isinstance(value, BaseModel) else value)
        return value

    def take_seed(self) -> int:
        return self.setting("seed", NonNegativeInt)

    def write_results(self, results: Mapping[str, object]) -> None:
        """results.json, with its format's version and how it was made."""
        stored = {"format_version": _RESULTS_FORMAT, **results, "provenance": self.provenance}
        write_json(self.output.staging / "results.json", stored)

    def record(self, key: str, value: object) -> None:
        """For an option that decides the output."""
        self.recorded.update(flattened(nested({tuple(key.split(".")): json.loads(json.dumps(value, default=str))})))

    @property
    def hardware(self) -> Hardware:
        if not self.dist_launcher:
            return Hardware(self.ngpu)
        from espnet2.train.distributed_utils import get_node_rank, get_num_nodes

        node, nodes = get_node_rank(None, self.dist_launcher), get_num_nodes(None, self.dist_launcher)
        return Hardware(self.ngpu, node=node, nodes=nodes, meeting=self.dist_init_method)

    @functools.cached_property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(settings=nested(self.recorded), inputs=self.inputs.digests(), code=code_digest(self.code))

    @functools.cached_property
    def provenance(self) -> Provenance:
        """Earlier steps give the settings that they really ran with."""
        recipe, synthetic = str(self.recorded.get(("recipe",), "")), bool(self.recorded.get(("synthetic",)))
        made = Provenance(recipe=recipe, synthetic=synthetic, settings={}, versions={})
        for earlier in (stamp["provenance"] for stamp in self.inputs.stamps()):
            made["recipe"] = made["recipe"] or earlier["recipe"]
            made["synthetic"] |= earlier["synthetic"]
            made["settings"] |= earlier["settings"]
            made["versions"] |= earlier["versions"]
        made["settings"][self.name], made["versions"][self.name] = self.fingerprint["settings"], versions()
        return made

    def why_due(self) -> str | None:
        """None if the output is current. This writes nothing."""
        if not self.output.stamp_path.exists() and not self.output.staging.exists():
            return "first run"
        return "forced" if self.force else self.output.why_due(self.fingerprint)

    def begin(self) -> None:
        """So that jobs can be started without --force."""
        with closing(Lock(self.out, self.name)) as lock, lock.turn():
            self._begin(lock)

    def run(self) -> None:
        raise_problems([f"{path} does not exist. Correct the path." for path in self.required if not path.exists()])
        if not self.why_due():
            return log.info("%s is up to date", self.out)
        if self.hardware.node:
            # The first node holds the lock, and publishes.
            self.compute()
            return self.write(self.output.staging)
        marks = self.output.scratch / f"jobs_of_{self.job.of}"
        with closing(Lock(self.out, self.name)) as lock:
            with lock.turn():
                if not self._begin(lock):
                    return log.info("%s is up to date", self.out)
                lock.claim(self.job)
                (marks / str(self.job.number)).unlink(missing_ok=True)
            self.compute()
            if self.cache_only:
                return None
            with lock.turn() if self.job.of > 1 else nullcontext():
                marks.mkdir(exist_ok=True)
                (marks / str(self.job.number)).touch()
                if (ended := len(os.listdir(marks))) < self.job.of:
                    return log.info("%d of %d jobs have ended. The last one writes %s", ended, self.job.of, self.out)
                shutil.rmtree(marks)
                self._publish()

    def _begin(self, lock: Lock) -> bool:
        """False if no work is left. Unfinished work with the same fingerprint is kept."""
        output, fingerprint = self.output, self.fingerprint
        if output.was_begun_with(fingerprint) and not output.is_half_published and output.is_forced >= self.force:
            return True
        lock.claim(Job())
        output.settle()
        if is_due := bool(self.force or output.why_due(fingerprint)):
            output.begin(fingerprint, self.force)
        return is_due

    def _publish(self) -> None:
        self.output.clear_staging()
        self.write(self.output.staging)
        read = {os.path.realpath(path) for path in self.inputs.files.values() if path.is_file()}
        for name in files_under(self.output.staging):
            if os.path.realpath(self.out / name) in read:
                raise IsoglossError(f"the output would replace {self.out / name}, which is an input. Give another OUT.")
        self.output.publish(self.fingerprint, self.provenance)
