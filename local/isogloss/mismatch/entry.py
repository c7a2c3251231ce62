"""`isogloss mismatch`: from its files to the analysis, and back."""

from pathlib import Path
from typing import NamedTuple

from isogloss.confounds.controls import listen
from isogloss.data.checks import load_data_dir
from isogloss.data.ctm import read_ctm
from isogloss.data.dropped import record_dropped
from isogloss.data.labels import label_id
from isogloss.data.tables import read_table
from isogloss.errors import IsoglossError, raise_problems
from isogloss.mismatch.analysis import Analysis
from isogloss.mismatch.results import MismatchResults
from isogloss.mismatch.settings import MismatchSettings
from isogloss.mismatch.transcripts import Transcripts
from isogloss.phones.features import is_vowel
from isogloss.phones.lexicon import read_lexicon
from isogloss.recognizer.results import RecognitionResults, SetResults
from isogloss.runtime.text import read_record


class Files(NamedTuple):
    data: Path
    canonical: Path
    recognized: Path
    ctm: Path | None = None
    lexicon: Path | None = None
    words: Path | None = None
    """In place of the data dir's text."""
    sets: Path | None = None
    recognizer: Path | None = None
    """These two are earlier steps' results, which are passed on, since the findings are only as good as they are."""
    sounds: Path | None = None


def analyse_files(files: Files, out: Path, settings: MismatchSettings) -> MismatchResults:
    data = load_data_dir(files.data, needed=("utt2spk", "utt2lang"))
    varieties = sorted(set(data["utt2lang"].values()))
    alike = [name for name in varieties if label_id(name) == label_id(settings.reference)]
    if len(alike) == 1:
        settings = settings.model_copy(update={"reference": alike[0]})
    # A recogniser's error is worth reporting even where there is nothing to compare.
    if (settings.reference not in varieties or len(varieties) < 2) and not files.recognizer:
        raise IsoglossError(
            f"--reference must name one of two or more varieties in {files.data / 'utt2lang'}: {', '.join(varieties)}"
        )
    words = read_table(files.words) if files.words else data.tables.get("text", {})
    lexicon = read_lexicon(files.lexicon) if files.lexicon else {}
    texts = Transcripts.from_files(data, files.canonical, files.recognized, words, lexicon)
    record_dropped(out / "dropped", texts.dropped, len(texts.dropped) + len(texts.items), max_fraction=1)
    marks = read_ctm(files.ctm) if files.ctm else {}
    unequal = [one for one in texts.items if files.ctm and len(marks.get(one.utterance, ())) != len(one.recognized)]
    remedy = f"has other phones than in {files.recognized}. Give a CTM of those."
    raise_problems([f"{files.ctm}: {one.utterance} {remedy}" for one in unequal])
    recognizer = read_record(files.recognizer, RecognitionResults) if files.recognizer else None
    if test := recognizer.get("test") if recognizer else None:
        test["vowels"] = sorted({phone for old, new, _ in test["confusion"] for phone in (old, new) if is_vowel(phone)})
    baseline = test["confusion"] if test and settings.paper.baseline == "recognizer" else None
    results = Analysis(data, texts, settings, listen(data, files.sounds or files.data)).run(out, marks, baseline)
    if files.sets:
        results["g2p"] = read_record(files.sets, SetResults)
    if recognizer:
        results["recognizer"] = recognizer
    return results
