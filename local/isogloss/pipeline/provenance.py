"""What a result records of how it was made."""

from typing import Any

from isogloss.pipeline.output import versions
from isogloss.pipeline.run import Run
from isogloss.pipeline.stages import STAGES


def provenance(run: Run, name: str, through: str | None = None) -> dict[str, Any]:
    """Earlier stages give the settings that they really ran with, which --stage N can leave different from today's.

    It covers the stages that `name` reads, and those that `through` reads.
    """
    stage = STAGES[name]
    sources = [*(STAGES[through].sources(run) if through else ()), *stage.sources(run)]
    stamps = {source.name: source.output(run).stamp() or {} for source in sources}
    settings = {source: stamp["fingerprint"]["settings"] for source, stamp in stamps.items()}
    return {
        "recipe": run.recipe.name,
        "synthetic": run.settings.synthetic,
        "settings": settings | {name: stage.settings(run)},
        "versions": {source: stamp["versions"] for source, stamp in stamps.items()} | {name: versions()},
    }
