"""The work of each stage, as its jobs call it. Each imports only what it needs."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from isogloss.pipeline.output import versions
from isogloss.pipeline.run import Run
from isogloss.pipeline.stages import STAGES

if TYPE_CHECKING:
    from isogloss.encoders.store import StoreBuilder


def prepare(run: Run, _job: int) -> None:
    from isogloss.data.preparation import prepare_corpus

    output = STAGES["data"].output(run)
    prepare_corpus(output.scratch / "listed", output.aside, run.settings.data, run.settings.seed)


def embed(run: Run, job: int) -> None:
    from isogloss.encoders.embedder import Embedder
    from isogloss.encoders.loading import pick_device

    builder = _store_builder(run)
    embedder = Embedder(builder.checkpoint, builder.views, run.settings.embed.precision, pick_device(run.gpus, job))
    builder.extraction.compute(embedder, job, run.jobs)


def archive(run: Run, _job: int) -> None:
    output = STAGES["embed"].output(run)
    _store_builder(run).write(output.aside, output.root)


def landscape(run: Run, _job: int) -> None:
    from isogloss.landscape.analysis import analyse

    output, store = STAGES["landscape"].output(run), STAGES["embed"].output(run).root
    data, record = run.workdir / "data" / "all", _provenance(run, "landscape")
    analyse(data, store, output.aside, output.root, run.settings.landscape, run.settings.seed, record)


def report(run: Run, _job: int) -> None:
    from isogloss.report.writer import write_report

    settings = run.settings
    write_report(run.workdir, STAGES["report"].output(run).aside, settings.title, settings.synthetic, settings.analyses)


def _store_builder(run: Run) -> "StoreBuilder":
    from isogloss.encoders.store import StoreBuilder

    return StoreBuilder(run.workdir / "data" / "all", run.settings.embed, STAGES["embed"].output(run).scratch)


def _provenance(run: Run, name: str) -> dict[str, Any]:
    """Earlier stages give the settings that they really ran with, which --stage N can leave different from today's."""
    stage = STAGES[name]
    stamps = {source.name: source.output(run).stamp() or {} for source in stage.sources(run)}
    settings = {source: stamp["fingerprint"]["settings"] for source, stamp in stamps.items()}
    return {
        "recipe": run.recipe.name,
        "synthetic": run.settings.synthetic,
        "settings": settings | {name: stage.settings(run)},
        "versions": {source: stamp["versions"] for source, stamp in stamps.items()} | {name: versions()},
    }


WORK: dict[str, Callable[[Run, int], None]] = {
    work.__name__: work for work in (prepare, embed, archive, landscape, report)
}
