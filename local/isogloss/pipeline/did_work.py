"""The work of stages 10 to 13, as their jobs call it. Each imports only what it needs."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss.data.tables import Table, read_keys, read_table
from isogloss.did.settings import IVECTOR_SYSTEMS, PAPER_SYSTEMS, feature_kinds
from isogloss.pipeline.obstacles import brings_ivectors
from isogloss.pipeline.provenance import provenance
from isogloss.pipeline.run import Run
from isogloss.pipeline.stages import STAGES

if TYPE_CHECKING:
    from isogloss.did.features.store import FeatureBuilder
    from isogloss.did.runs import Runs
    from isogloss.did.systems.training import ScoresOf
    from isogloss.did.unsupervised import Unsupervised


def channel(run: Run, _job: int) -> None:
    from isogloss.did.features.channel import simulate

    output, settings = STAGES["channel"].output(run), run.settings
    simulate(run.workdir / "data", output.aside, output.root, settings.channel, settings.features.max_failed)


def features(run: Run, job: int) -> None:
    _features(run).compute(job, run.jobs)


def gather_features(run: Run, _job: int) -> None:
    _features(run).write(STAGES["features"].output(run).aside)


def train_fhvae(run: Run, _job: int) -> None:
    _unsupervised(run, "fhvae").train_fhvae(run.settings.fhvae, run.settings.seed, run.hardware)


def extract_latents(run: Run, job: int) -> None:
    _unsupervised(run, "fhvae").extract_latents(run.gpus, job, run.jobs)


def gather_latents(run: Run, _job: int) -> None:
    _unsupervised(run, "fhvae").gather(STAGES["fhvae"].output(run).aside)


def train_bottleneck(run: Run, _job: int) -> None:
    _unsupervised(run, "bottleneck").train_bottleneck(run.settings.bottleneck, run.settings.seed, run.hardware)


def extract_bottleneck(run: Run, job: int) -> None:
    _unsupervised(run, "bottleneck").extract_bottleneck(run.gpus, job, run.jobs)


def gather_bottleneck(run: Run, _job: int) -> None:
    _unsupervised(run, "bottleneck").gather(STAGES["bottleneck"].output(run).aside)


def ivectors(run: Run, _job: int) -> None:
    _unsupervised(run, "ivectors").make_ivectors(run.settings.ivectors, STAGES["ivectors"].output(run).aside)


def train_did(run: Run, job: int) -> None:
    _runs(run).compute(run.gpus, job, run.nodes if run.gpus else run.jobs)


def gather_did(run: Run, _job: int) -> None:
    _runs(run).gather(STAGES["train_did"].output(run).aside)


def score_did(run: Run, _job: int) -> None:
    from isogloss.did.evaluation import evaluate

    settings, out = run.settings, STAGES["score_did"].output(run).aside
    simulated = None if STAGES["channel"].why_off(run) else settings.channel.model_dump()
    record = {"provenance": provenance(run, "score_did", through="train_did"), "simulated_channel": simulated}
    evaluate(run.workdir / "data", _root(run, "train_did"), out, settings.did, settings.seed, record)


def _root(run: Run, name: str) -> Path:
    return STAGES[name].output(run).root


def _features(run: Run) -> FeatureBuilder:
    from isogloss.did.features.store import FeatureBuilder

    output, kinds = STAGES["features"].output(run), feature_kinds(run.settings.did.systems)
    simulated = None if STAGES["channel"].why_off(run) else _root(run, "channel") / "data"
    return FeatureBuilder(run.workdir / "data", simulated, run.settings.features, kinds, output.scratch, output.root)


def _unsupervised(run: Run, name: str) -> Unsupervised:
    from isogloss.did.features.store import FeatureStore
    from isogloss.did.unsupervised import Unsupervised

    output = STAGES[name].output(run)
    return Unsupervised(FeatureStore(_root(run, "features")), output.scratch, output.root)


def _runs(run: Run) -> Runs:
    from isogloss.did.runs import Runs
    from isogloss.did.systems.training import Inputs

    folders = [_root(run, name) for name in ("data", "features", "fhvae", "bottleneck")]
    folders.append(_root(run, "data" if brings_ivectors(run) else "ivectors"))
    inputs = Inputs._make([*folders, partial(_phones, run), partial(_encoder_system, run)])
    given = IVECTOR_SYSTEMS if brings_ivectors(run) else ()
    needs = {system: "features" for system in PAPER_SYSTEMS if system not in given}
    reasons = {system: STAGES[name].why_off(run) for system, name in (needs | {"encoder": "embed"}).items()}
    if reason := STAGES["recognize"].why_off(run):
        reasons["phonotactic"] = f"it needs the phones of stage 6, and {reason}"
    why_off = {system: reason for system, reason in reasons.items() if reason}
    return Runs(inputs, run.settings.did, run.settings.seed, STAGES["train_did"].output(run).scratch, why_off)


def _simulated(run: Run) -> set[str]:
    """The utterances whose results from earlier stages no longer hold."""
    sets = [] if STAGES["channel"].why_off(run) else [run.workdir / "data" / name for name in ("dev", "test")]
    return {utterance for folder in sets if folder.exists() for utterance in read_keys(folder / "utt2spk")}


def _phones(run: Run) -> Table:
    """Stage 6 leaves out the speakers that the recogniser trained on, and so does this."""
    phones, simulated = read_table(_root(run, "recognize") / "analysis" / "text"), _simulated(run)
    again = read_table(_root(run, "channel_phones") / "data" / "text") if simulated else {}
    return {utterance: again.get(utterance, "") if utterance in simulated else own for utterance, own in phones.items()}


def _encoder_system(run: Run, training: list[str], out: Path) -> tuple[list[str], ScoresOf]:
    from isogloss.classifier.system import train_and_score
    from isogloss.encoders.store import PatchedStore, Store

    store, settings = Store(_root(run, "embed")), run.settings
    if simulated := _simulated(run):
        store = PatchedStore(store.folder, Store(_root(run, "channel_embed")), simulated)
    record = provenance(run, "train_did")
    return train_and_score(
        run.workdir / "data" / "all", store, settings.landscape, settings.seed, record, training, out
    )


ALL = (
    *(channel, features, gather_features, train_fhvae, extract_latents, gather_latents, train_bottleneck),
    *(extract_bottleneck, gather_bottleneck, ivectors, train_did, gather_did, score_did),
)
