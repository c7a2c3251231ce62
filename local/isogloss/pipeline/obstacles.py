"""Why a stage is off although its analysis is on, or None."""

from isogloss.data.text import read_json
from isogloss.pipeline.run import Run


def download(run: Run) -> str | None:
    if run.downloads:
        return None
    return "--corpus gives the corpus" if run.corpus else "the recipe fetches nothing"


def g2p(run: Run) -> str | None:
    data = run.workdir / "data" / "all"
    return "the corpus has no transcripts" if (data / "utt2spk").exists() and not (data / "text").exists() else None


def after_g2p(run: Run) -> str | None:
    results = run.workdir / "exp" / "g2p" / "results.json"
    return g2p(run) or (read_json(results).get("skipped") if results.exists() else None)


def train_recognizer(run: Run) -> str | None:
    return after_g2p(run) or ("recognize.model gives a ready one" if run.settings.recognize.model else None)
