"""Which stages a run skips, and which it must do."""

import logging
from collections.abc import Iterator
from typing import Any

from isogloss.errors import IsoglossError
from isogloss.pipeline.run import Run
from isogloss.pipeline.stages import STAGES, Stage

log = logging.getLogger(__name__)


def selected(run: Run) -> list[Stage]:
    return [stage for stage in STAGES.values() if run.first_stage <= stage.number <= run.last_stage]


def begin_next(run: Run, finished: Stage | None) -> Stage | None:
    """Pass over the stages that are off or current, and prepare the first that is due."""
    stages = selected(run)
    for stage in stages[stages.index(finished) + 1 if finished else 0 :]:
        if reason := stage.why_off(run):
            log.info("%s: off (%s)", stage, reason)
            continue
        fingerprint = stage.fingerprint(run)
        if reason := stage.output(run).why_due(fingerprint):
            log.info("%s: running (%s)", stage, reason)
            stage.output(run).begin(fingerprint)
            return stage
        log.info("%s: up to date", stage)
    return None


def forecast(run: Run) -> Iterator[str]:
    """What `begin_next` would say, without writing anything."""
    due: set[str] = set()
    for stage in selected(run):
        if reason := stage.why_off(run):
            yield f"{stage}: off ({reason})"
            continue
        if not stage.output(run).stamp():
            reason = "first run"
        elif waits := sorted(due & {source.name for source in stage.sources(run)}):
            reason = f"if the output of {' or '.join(waits)} changes"
        else:
            reason = stage.output(run).why_due(stage.fingerprint(run))
        due |= {stage.name} if reason else set()
        yield f"{stage}: would run ({reason})" if reason else f"{stage}: up to date"


def check_earlier_stages(run: Run) -> None:
    """The stages before --stage must have left output that belongs together."""
    for stage in _relied_on(run):
        remedy = f"Run again with --stage {stage.number}."
        if not (stamp := stage.output(run).stamp()):
            raise IsoglossError(f"{stage} has left no output in {run.workdir}. {remedy}")
        if gone := next((name for name in stamp["files"] if not (stage.output(run).root / name).exists()), None):
            raise IsoglossError(f"{stage.folder}/{gone}, from {stage}, is missing. {remedy}")
        made_from, now = stamp["fingerprint"], stage.settings(run)
        if any(made_from["earlier output"].get(name, new) != new for name, new in stage.earlier_output(run).items()):
            raise IsoglossError(f"the input of {stage} has changed since it ran. {remedy}")
        for key in run.overridden:
            if _setting(now, key) != _setting(made_from["settings"], key):
                was = _setting(made_from["settings"], key)
                raise IsoglossError(f"{stage} ran with {key} = {was}, not {_setting(now, key)}. {remedy}")
        if made_from["settings"] != now:
            log.warning(
                "%s ran with other settings. Its output is used as it is; --stage %d redoes it.", stage, stage.number
            )


def _relied_on(run: Run) -> list[Stage]:
    needed = {stage.name for stage in selected(run) if not stage.why_off(run)}
    for stage in reversed(STAGES.values()):
        if stage.name in needed:
            # Once stage 1 has run, the downloads matter only as the audio that it lists.
            sources = stage.sources(run) if stage.name != "data" or stage.number >= run.first_stage else []
            needed |= {source.name for source in sources}
    return [stage for stage in STAGES.values() if stage.name in needed and stage.number < run.first_stage]


def _setting(settings: Any, key: str) -> object:
    for name in key.split("."):
        settings = (settings or {}).get(name)
    return settings
