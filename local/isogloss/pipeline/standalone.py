"""`isogloss embed`, `mismatch` and `probe`, each as a stage of its own outside any recipe."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isogloss.audio.segments import survey
from isogloss.data.checks import load_data_dir
from isogloss.data.dropped import record_dropped
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.extraction import Extraction
from isogloss.encoders.settings import ENCODING_REVISION, EmbedSettings
from isogloss.encoders.views import views_of
from isogloss.mismatch.settings import MismatchSettings
from isogloss.pipeline.inputs import audio_digest
from isogloss.pipeline.lock import lock
from isogloss.pipeline.output import Output
from isogloss.probe.settings import ProbeSettings
from isogloss.runtime.digests import digest
from isogloss.stats.intervals import with_interval

log = logging.getLogger(__name__)


def embed_utterances(data_dir: Path, out: Path, settings: EmbedSettings, gpus: int) -> None:
    data = load_data_dir(data_dir, needed=("wav.scp",))
    checkpoint = find_checkpoint(settings.encoder)
    views = views_of(checkpoint, settings.layers, settings.pooling)
    audio = [data["wav.scp"], data.tables.get("segments"), audio_digest(data_dir / "wav.scp")]
    fingerprint = {
        "settings": settings.model_dump(mode="json", exclude={"snippet_seconds", "shortest_seconds"}),
        "inputs": digest([ENCODING_REVISION, checkpoint.identity, str(out.resolve()), audio]),
    }
    with _locked(out, "utterances") as output:
        if not output.why_due(fingerprint):
            log.info("%s is up to date", out)
            return
        output.begin(fingerprint)
        found, total = survey(data), len(data.utterances)
        # Checked before the slow part as well as after it.
        record_dropped(output.aside / "dropped", found.dropped, total, settings.max_failed, warn=False)
        extraction = Extraction(found.segments, checkpoint, views, settings.precision, output.scratch, output.intact())
        extraction.compute(gpus)
        extracted = extraction.write_arks(output.aside, out)
        record_dropped(output.aside / "dropped", found.dropped | extracted.dropped, total, settings.max_failed)
        output.publish()
    log.info("Embedded %d utterances into %s", len(extracted.levels), out)


def compare_transcriptions(
    data: Path, canonical: Path, recognized: Path, ctm: Path | None, out: Path, settings: MismatchSettings
) -> dict[str, Any]:
    from isogloss.mismatch.entry import analyse_files

    with _locked(out, "mismatch") as output:
        output.begin({})
        results = analyse_files(data, canonical, recognized, ctm, output.aside, settings)
        output.publish()
    if default := results["default"]:
        log.info("%d findings from %d tests: %s", len(default["findings"]), default["tests"], out / "findings.tsv")
    return results


def probe_vectors(data: Path, scp: Path, out: Path, settings: ProbeSettings, seed: int) -> None:
    from isogloss.probe.entry import probe_files

    with _locked(out, "probe") as output:
        output.begin({})
        results = probe_files(data, scp, output.aside, settings, seed)
        output.publish()
    for group, one in results["default"].get("groups", {}).items():
        log.info("%s, %d features: %s", group, one["features"], with_interval(one["score"]))
    log.info("Each feature's scores are in %s and %s", out / "default.tsv", out / "paper.tsv")


@contextmanager
def _locked(folder: Path, name: str) -> Iterator[Output]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("a") as held:
        lock(held.fileno(), folder)
        (output := Output(folder, name)).roll_forward()
        yield output
