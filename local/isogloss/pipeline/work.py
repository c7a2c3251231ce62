"""The work of each stage, as its jobs call it. Each imports only what it needs."""

import shutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from isogloss.pipeline.output import versions
from isogloss.pipeline.run import Run
from isogloss.pipeline.stages import STAGES

if TYPE_CHECKING:
    from isogloss.encoders.store import StoreBuilder
    from isogloss.recognizer.recognition import Recognition
    from isogloss.recognizer.tuning import Tuning


def prepare(run: Run, _job: int) -> None:
    from isogloss.corpora.standard import list_standard_corpus
    from isogloss.data.preparation import prepare_corpus

    output = STAGES["data"].output(run)
    if run.standard_corpus:
        shutil.rmtree(output.scratch / "listed" / "standard", ignore_errors=True)
        list_standard_corpus(run.standard_corpus, output.scratch / "listed" / "standard")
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


def g2p(run: Run, _job: int) -> None:
    from isogloss.recognizer.preparation import prepare_sets

    settings, out = run.settings, STAGES["g2p"].output(run).aside
    training = None if settings.recognize.model else settings.recognizer
    prepare_sets(run.workdir / "data", out, settings.g2p, training, settings.mismatch.reference)


def cache_frames(run: Run, job: int) -> None:
    _tuning(run).cache_frames(run.gpus, job, run.jobs)


def train_recognizer(run: Run, _job: int) -> None:
    _tuning(run).train(STAGES["train_recognizer"].output(run).aside, run.settings.seed, run.gpus)


def decode(run: Run, job: int) -> None:
    _recognition(run).decode(run.gpus, job, run.jobs)


def transcribe(run: Run, _job: int) -> None:
    _recognition(run).write(STAGES["recognize"].output(run).aside, run.settings.seed)


def mismatch(run: Run, _job: int) -> None:
    from isogloss.mismatch.entry import analyse_stages

    sets, decoded, own = (STAGES[name].output(run) for name in ("g2p", "recognize", "mismatch"))
    analyse_stages(sets.root, decoded.root, own.aside, run.settings.mismatch, _provenance(run, "mismatch"))


def report(run: Run, _job: int) -> None:
    from isogloss.report.writer import write_report

    settings, why_off = run.settings, {name: STAGES[name].why_off(run) for name in ("landscape", "mismatch")}
    write_report(run.workdir, STAGES["report"].output(run).aside, settings.title, settings.synthetic, why_off)


def _tuning(run: Run) -> "Tuning":
    from isogloss.recognizer.tuning import Tuning

    return Tuning(
        STAGES["g2p"].output(run).root, run.settings.recognizer, STAGES["train_recognizer"].output(run).scratch
    )


def _recognition(run: Run) -> "Recognition":
    from isogloss.recognizer.recognition import Recognition

    sets, trained, own = (STAGES[name].output(run) for name in ("g2p", "train_recognizer", "recognize"))
    settings = run.settings.recognize
    return Recognition(sets.root, settings.model or str(trained.root / "model"), settings, own.scratch)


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


_ALL = (prepare, embed, archive, landscape, g2p, cache_frames, train_recognizer, decode, transcribe, mismatch, report)
WORK: dict[str, Callable[[Run, int], None]] = {work.__name__: work for work in _ALL}
