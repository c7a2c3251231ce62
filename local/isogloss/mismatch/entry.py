"""The analysis's two ways in: a user's own transcriptions, or the output of stages 4 and 6."""

from pathlib import Path
from typing import Any

from isogloss.data.checks import load_data_dir
from isogloss.data.ctm import read_ctm
from isogloss.data.datadir import DataDir
from isogloss.data.dropped import record_dropped
from isogloss.data.labels import label_id
from isogloss.data.tables import read_table
from isogloss.errors import IsoglossError, raise_problems
from isogloss.mismatch.analysis import Analysis
from isogloss.mismatch.settings import MismatchSettings
from isogloss.mismatch.transcripts import Transcripts
from isogloss.phones.features import is_vowel
from isogloss.phones.lexicon import read_lexicon
from isogloss.runtime.text import read_json, write_json


def analyse_files(
    data_dir: Path, canonical: Path, recognized: Path, ctm: Path | None, out: Path, settings: MismatchSettings
) -> dict[str, Any]:
    data = load_data_dir(data_dir, needed=("utt2spk", "utt2lang"))
    varieties = sorted(set(data["utt2lang"].values()))
    alike = [name for name in varieties if label_id(name) == label_id(settings.reference)]
    if len(alike) != 1 or len(varieties) < 2:
        raise IsoglossError(
            f"--reference must name one of two or more varieties in {data_dir / 'utt2lang'}: {', '.join(varieties)}"
        )
    texts = Transcripts.from_files(data, canonical, recognized)
    record_dropped(out / "dropped", texts.dropped, len(texts.dropped) + len(texts.items), max_fraction=1)
    marks = read_ctm(ctm) if ctm else {}
    unequal = [one.utterance for one in texts.items if ctm and len(marks.get(one.utterance, ())) != len(one.recognized)]
    raise_problems([f"{ctm}: {name} has other phones than in {recognized}. Give a CTM of those." for name in unequal])
    results = Analysis(data, texts, settings.model_copy(update={"reference": alike[0]})).run(out, marks)
    write_json(out / "results.json", results | {"settings": settings.model_dump(mode="json")})
    return results


def analyse_stages(g2p: Path, decoded: Path, out: Path, settings: MismatchSettings, provenance: dict[str, Any]) -> None:
    """The results also carry those of the two stages, since the findings are only as good as these."""
    data, texts, marks = DataDir({}), Transcripts([], [], {}, has_words=True), {}
    if (g2p / "analysis").exists():
        data = load_data_dir(g2p / "analysis", needed=("utt2spk", "utt2lang", "text"))
        texts = Transcripts.from_words(
            data, read_lexicon(g2p / "lexicon.txt"), read_table(decoded / "analysis" / "text")
        )
        record_dropped(out / "dropped", texts.dropped, len(data.utterances), max_fraction=1)
        marks = read_ctm(decoded / "analysis" / "ctm")
    recognizer = read_json(decoded / "results.json")
    if test := recognizer.get("test"):
        test["vowels"] = sorted({phone for *pair, _ in test["confusion"] for phone in pair if is_vowel(phone)})
    baseline = test["confusion"] if test and settings.paper.baseline == "recognizer" else None
    results = Analysis(data, texts, settings).run(out, marks, baseline)
    results |= {"g2p": read_json(g2p / "results.json"), "recognizer": recognizer, "provenance": provenance}
    write_json(out / "results.json", results)
