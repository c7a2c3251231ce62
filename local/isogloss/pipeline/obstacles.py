"""Why a stage is off although its analysis is on, or None."""

from isogloss.data.text import read_json
from isogloss.pipeline.run import Run


def download(run: Run) -> str | None:
    if run.downloads:
        return None
    return "--corpus gives the corpus" if run.corpus else "the recipe fetches nothing"


def g2p(run: Run) -> str | None:
    if "mismatch" not in run.settings.analyses and not aligns_by_ctc(run):
        return "only mismatch and CTC alignment need it"
    return "the corpus has no transcripts" if _lacks(run, "text") else None


def after_g2p(run: Run) -> str | None:
    results = run.workdir / "exp" / "g2p" / "results.json"
    return g2p(run) or (read_json(results).get("skipped") if results.exists() else None)


def train_recognizer(run: Run) -> str | None:
    return after_g2p(run) or ("recognize.model gives a ready one" if run.settings.recognize.model else None)


def align(run: Run) -> str | None:
    if uses_labels(run):
        return None
    if _lacks(run, "text"):
        return "the corpus has neither phone labels nor transcripts"
    return after_g2p(run) if aligns_by_ctc(run) else None


def uses_labels(run: Run) -> bool:
    return run.settings.align.use_labels and not _lacks(run, "labels.scp")


def aligns_by_ctc(run: Run) -> bool:
    return "probe" in run.settings.analyses and run.settings.align.aligner == "ctc" and not uses_labels(run)


def _lacks(run: Run, table: str) -> bool:
    """Before stage 1 nothing is known to be lacking."""
    data = run.workdir / "data" / "all"
    return (data / "utt2spk").exists() and not (data / table).exists()
