"""Why a stage is off although its analysis is on, or None."""

from collections.abc import Callable, Collection

from isogloss.did.settings import IVECTOR_SYSTEMS
from isogloss.pipeline.run import Run
from isogloss.runtime.text import read_json


def download(run: Run) -> str | None:
    if run.downloads:
        return None
    return "--corpus gives the corpus" if run.corpus else "the recipe fetches nothing"


def audio(run: Run) -> str | None:
    return "the corpus has no audio" if _lacks(run, "wav.scp") else None


def embed(run: Run) -> str | None:
    return audio(run) if "landscape" in run.settings.analyses else for_systems(["encoder"])(run)


def g2p(run: Run) -> str | None:
    if "mismatch" not in run.settings.analyses and not aligns_by_ctc(run):
        return "only mismatch and CTC alignment need it"
    return audio(run) or _words(run, "the corpus has no transcripts")


def _words(run: Run, without_text: str) -> str | None:
    """Why its words cannot be turned into phones."""
    if _lacks(run, "text"):
        return without_text
    if run.settings.g2p.dictionary == "corpus" and _lacks(run, "../lexicon.txt"):
        return "there is no dictionary: give the corpus a lexicon.txt, or set g2p.dictionary (cmudict for English)"
    return None


def after_g2p(run: Run) -> str | None:
    results = run.workdir / "exp" / "g2p" / "results.json"
    return g2p(run) or (read_json(results).get("skipped") if results.exists() else None)


def train_recognizer(run: Run) -> str | None:
    return after_g2p(run) or ("recognize.model gives a ready one" if run.settings.recognize.model else None)


def align(run: Run) -> str | None:
    if (silent := audio(run)) or uses_labels(run):
        return silent
    unspelt = _words(run, "the corpus has neither phone labels nor transcripts")
    return unspelt or (after_g2p(run) if aligns_by_ctc(run) else None)


def did(run: Run) -> str | None:
    data = run.workdir / "data"
    lacking = [name for name in ("train", "test") if (data / "all").exists() and not (data / name).exists()]
    return f"the corpus has too few speakers for a data/{lacking[0]}" if lacking else None


def for_systems(systems: Collection[str]) -> Callable[[Run], str | None]:
    """Of a stage that works on audio for these systems alone."""

    def obstacle(run: Run) -> str | None:
        wanted = set(systems) & set(run.settings.did.systems)
        return (did(run) or audio(run)) if wanted else f"did.systems has no {' or '.join(systems)}"

    return obstacle


def channel(run: Run) -> str | None:
    return (did(run) or audio(run)) if run.settings.channel.simulate else "channel.simulate is false"


def channel_embed(run: Run) -> str | None:
    return channel(run) or for_systems(["encoder"])(run)


def channel_phones(run: Run) -> str | None:
    unrecognised = after_g2p(run) if "mismatch" in run.settings.analyses else "the analyses do not include mismatch"
    return channel(run) or for_systems(["phonotactic"])(run) or unrecognised


def ivectors(run: Run) -> str | None:
    return "the corpus brings its own" if brings_ivectors(run) else for_systems(IVECTOR_SYSTEMS)(run)


def brings_ivectors(run: Run) -> bool:
    return (run.workdir / "data" / "ivectors.ark").exists()


def uses_labels(run: Run) -> bool:
    return run.settings.align.use_labels and not _lacks(run, "labels.scp")


def aligns_by_ctc(run: Run) -> bool:
    return "probe" in run.settings.analyses and run.settings.align.aligner == "ctc" and not uses_labels(run)


def _lacks(run: Run, table: str) -> bool:
    """Before stage 1 nothing is known to be lacking."""
    data = run.workdir / "data" / "all"
    return (data / "utt2spk").exists() and not (data / table).exists()
