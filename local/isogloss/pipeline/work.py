"""The work of each stage, as its jobs call it. Each imports only what it needs."""

import shutil
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from isogloss.pipeline import did_work
from isogloss.pipeline.conf import read_yaml
from isogloss.pipeline.obstacles import aligns_by_ctc, uses_labels
from isogloss.pipeline.provenance import provenance
from isogloss.pipeline.run import Run
from isogloss.pipeline.stages import STAGES
from isogloss.settings import validated

if TYPE_CHECKING:
    from isogloss.align.with_ctc import CtcAligner
    from isogloss.encoders.store import StoreBuilder
    from isogloss.probe.quinphones import QuinphoneEmbedding
    from isogloss.recognizer.recognition import Recognition
    from isogloss.recognizer.tuning import Tuning


def prepare(run: Run, _job: int) -> None:
    from isogloss.corpora.preparation import prepare_corpus
    from isogloss.corpora.standard import list_standard_corpus

    output = STAGES["data"].output(run)
    if run.standard_corpus:
        shutil.rmtree(output.scratch / "listed" / "standard", ignore_errors=True)
        list_standard_corpus(run.standard_corpus, output.scratch / "listed" / "standard")
    prepare_corpus(output.scratch / "listed", output.aside, run.settings.data, run.settings.seed)


def embed(run: Run, job: int, stage: str = "embed") -> None:
    _store_builder(run, stage).extraction.compute(run.gpus, job, run.jobs)


def archive(run: Run, _job: int, stage: str = "embed") -> None:
    output = STAGES[stage].output(run)
    _store_builder(run, stage).write(output.aside, output.root)


def landscape(run: Run, _job: int) -> None:
    from isogloss.landscape.analysis import analyse

    output, store = STAGES["landscape"].output(run), STAGES["embed"].output(run).root
    data, record = run.workdir / "data" / "all", provenance(run, "landscape")
    analyse(data, store, output.aside, output.root, run.settings.landscape, run.settings.seed, record)


def g2p(run: Run, _job: int) -> None:
    from isogloss.recognizer.preparation import prepare_sets

    settings, out = run.settings, STAGES["g2p"].output(run).aside
    training = None if settings.recognize.model else settings.recognizer
    prepare_sets(run.workdir / "data", out, settings.g2p, training, settings.mismatch.reference)


def cache_frames(run: Run, job: int) -> None:
    _tuning(run).cache_frames(run.gpus, job, run.jobs)


def train_recognizer(run: Run, _job: int) -> None:
    _tuning(run).train(STAGES["train_recognizer"].output(run).aside, run.settings.seed, run.hardware)


def decode(run: Run, job: int, stage: str = "recognize") -> None:
    _recognition(run, stage).decode(run.gpus, job, run.jobs)


def transcribe(run: Run, _job: int, stage: str = "recognize") -> None:
    output = STAGES[stage].output(run)
    _recognition(run, stage).write(output.aside, output.root, run.settings.seed)


def mismatch(run: Run, _job: int) -> None:
    from isogloss.mismatch.entry import analyse_stages

    sets, decoded, own = (STAGES[name].output(run) for name in ("g2p", "recognize", "mismatch"))
    analyse_stages(sets.root, decoded.root, own.aside, run.settings.mismatch, provenance(run, "mismatch"))


def score_frames(run: Run, job: int) -> None:
    _ctc_aligner(run).score(run.gpus, job, run.jobs)


def align(run: Run, _job: int) -> None:
    from isogloss.align.stage import Aligner, align_corpus
    from isogloss.align.with_mfa import align_with_mfa

    output, settings = STAGES["align"].output(run), run.settings
    aligner: Aligner | None = partial(align_with_mfa, model=settings.align.mfa_model, scratch=output.scratch)
    aligner = None if uses_labels(run) else _ctc_aligner(run).align if aligns_by_ctc(run) else aligner
    align_corpus(run.workdir / "data", output.aside, settings.align, settings.g2p, aligner)


def embed_quinphones(run: Run, job: int) -> None:
    _quinphones(run).compute(run.gpus, job, run.jobs)


def archive_quinphones(run: Run, _job: int) -> None:
    output = STAGES["quinphones"].output(run)
    _quinphones(run).write(output.aside, output.root)


def probe(run: Run, _job: int) -> None:
    from isogloss.probe.entry import probe_stage

    aligned, store, own = (STAGES[name].output(run) for name in ("align", "quinphones", "probe"))
    settings, record = run.settings, provenance(run, "probe")
    probe_stage(run.workdir / "data", aligned.root, store.root, own.aside, settings.probe, settings.seed, record)


def report(run: Run, _job: int) -> None:
    from isogloss.report.sections.published import Published
    from isogloss.report.writer import write_report

    last_stages = {"landscape": "landscape", "mismatch": "mismatch", "probe": "probe", "did": "score_did"}
    settings, why_off = run.settings, {name: STAGES[last].why_off(run) for name, last in last_stages.items()}
    path = run.recipe / "published.yaml"
    published = validated(Published, read_yaml(path), lambda _: str(path)) if path.exists() else None
    write_report(
        run.workdir,
        STAGES["report"].output(run).aside,
        settings.title,
        settings.synthetic,
        why_off,
        published,
        settings.report,
    )


def _tuning(run: Run) -> Tuning:
    from isogloss.recognizer.tuning import Tuning

    return Tuning(
        STAGES["g2p"].output(run).root, run.settings.recognizer, STAGES["train_recognizer"].output(run).scratch
    )


def _recognition(run: Run, stage: str) -> Recognition:
    from isogloss.recognizer.recognition import Recognition

    source, names = ("g2p", ("test", "analysis")) if stage == "recognize" else ("channel", ("data",))
    sets = [STAGES[source].output(run).root / name for name in names]
    output, for_alignment = STAGES[stage].output(run), stage == "recognize" and aligns_by_ctc(run)
    return Recognition(sets, _recognizer(run), run.settings.recognize, output.scratch, output.intact(), for_alignment)


def _ctc_aligner(run: Run) -> CtcAligner:
    from isogloss.align.with_ctc import CtcAligner

    scratch, decoded = STAGES["align"].output(run).scratch, STAGES["recognize"].output(run).intact()
    return CtcAligner(run.workdir / "data" / "all", _recognizer(run), run.settings.recognize, scratch, decoded)


def _recognizer(run: Run) -> str:
    return run.settings.recognize.model or str(STAGES["train_recognizer"].output(run).root / "model")


def _quinphones(run: Run) -> QuinphoneEmbedding:
    from isogloss.probe.quinphones import QuinphoneEmbedding

    aligned, own = (STAGES[name].output(run) for name in ("align", "quinphones"))
    return QuinphoneEmbedding(
        run.workdir / "data" / "all", aligned.root / "ctm", run.settings.quinphones, own.scratch, own.intact()
    )


def _store_builder(run: Run, stage: str) -> StoreBuilder:
    from isogloss.encoders.store import StoreBuilder

    data = run.workdir / "data" / "all" if stage == "embed" else STAGES["channel"].output(run).root / "data"
    output = STAGES[stage].output(run)
    return StoreBuilder(data, run.settings.embed, output.scratch, output.intact())


_ALL = (
    *(prepare, embed, archive, landscape, g2p, cache_frames, train_recognizer, decode, transcribe, mismatch),
    *(score_frames, align, embed_quinphones, archive_quinphones, probe, report),
    *did_work.ALL,
)
_AFTER_CHANNEL = {"channel_embed": (embed, archive), "channel_phones": (decode, transcribe)}
WORK: dict[str, Callable[[Run, int], None]] = {work.__name__: work for work in _ALL} | {
    f"channel_{work.__name__}": partial(work, stage=stage) for stage, own in _AFTER_CHANNEL.items() for work in own
}
