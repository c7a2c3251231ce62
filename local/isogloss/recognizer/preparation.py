"""Stage 4: canonical phones, and the data dirs that train and test the recogniser and that are analysed."""

import logging
from collections import Counter
from pathlib import Path

from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir
from isogloss.data.repair import combine
from isogloss.data.tables import write_table
from isogloss.errors import IsoglossError
from isogloss.phones.maps import without_breaks
from isogloss.phones.pronouncer import Pronouncer, Pronunciations
from isogloss.phones.settings import G2pSettings
from isogloss.recognizer.results import FORMAT_VERSION, SetResults
from isogloss.recognizer.roles import Corpus, Roles, cast, part_sentences
from isogloss.recognizer.settings import SetSettings
from isogloss.runtime.text import write_json

log = logging.getLogger(__name__)


def prepare_sets(data: Path, out: Path, g2p: G2pSettings, training: SetSettings | None, reference: str) -> None:
    """Writes out/{train,dev,test,analysis}. `training` is None where a ready model takes its place."""
    corpus, standard = _read(data), _read(data / "standard")
    for part in corpus.values():
        part.tables["utt2lang"] = part.tables.get("utt2accent", part["utt2lang"])
    varieties = set(corpus["all"]["utt2lang"].values())
    if reference not in varieties and not (standard and reference == "standard"):
        lack = f"no variety is {reference}: set mismatch.reference to one of {', '.join(sorted(varieties))}"
        if reference != "standard":
            raise IsoglossError(f"{lack}; or to standard, and give --standard-corpus.")
        skipped = f"{lack}, or give --standard-corpus"
        return write_json(out / "results.json", {"format_version": FORMAT_VERSION, "skipped": skipped})
    roles = cast(corpus, standard, None if training and training.varieties == "all" else [reference], bool(training))
    pronouncer = Pronouncer(g2p, data / "lexicon.txt")
    if borrowed := reference not in varieties:
        _borrow_reference(roles, reference, data)
    words = {name: _words(name, part, pronouncer) for name, part in roles.sets.items()}
    counts = Counter(word for texts in words.values() for spoken in texts.values() for word in spoken)
    (found := pronouncer.pronounce(counts)).write(out, counts)
    for name, texts in words.items():
        _give_phones(roles, name, texts, found)
    if training:
        part_sentences(roles, training.least_kept, analysis_first=bool(standard))
    results: SetResults = {
        "format_version": FORMAT_VERSION,
        "reference_from_standard_corpus": borrowed,
        "words": {
            "known": len(found.lexicon),
            "by_g2p": len(found.guessed),
            "unknown": len(found.unknown),
            "lacking": found.lacking(counts),
        },
        "sets": {name: len(part.utterances) for name, part in roles.sets.items()},
        "left_out": Counter(f"{key.split('/')[0]}: {why.split(':')[0]}" for key, why in roles.left_out.items()),
    }
    write_table(out / "left_out", roles.left_out)
    if roles.left_out:
        log.warning("Left out of a set: %d utterances; the file `left_out` lists them", len(roles.left_out))
    if lacking := _what_is_lacking(roles):
        results["skipped"] = lacking
    else:
        _write_sets(roles, words["analysis"], out)
        found.write_lexicons(out / "analysis")
    write_json(out / "results.json", results)


def _read(folder: Path) -> Corpus:
    names = [name for name in ("all", "train", "dev", "test") if (folder / name / "utt2spk").exists()]
    return {name: load_data_dir(folder / name, needed=("wav.scp", "utt2spk", "utt2lang")) for name in names}


def _borrow_reference(roles: Roles, reference: str, data: Path) -> None:
    """As in the paper, the standard corpus's test speakers stand for the reference."""
    test = roles.sets["test"]
    relabelled = DataDir(test.tables | {"utt2lang": dict.fromkeys(test.utterances, reference)})
    roles.sets["analysis"] = combine({data / "all": roles.sets["analysis"], data / "standard" / "test": relabelled})[0]


def _words(name: str, data: DataDir, pronouncer: Pronouncer) -> dict[str, list[str]]:
    """The recogniser's sets need no words if the corpus has its own phones."""
    if name != "analysis" and "phones" in data:
        return {}
    text = data.tables.get("text", {})
    return {u: pronouncer.words(text.get(u, "")) for u in data.utterances}


def _give_phones(roles: Roles, name: str, texts: dict[str, list[str]], found: Pronunciations) -> None:
    data, reasons = roles.sets[name], {}
    phones = data.tables.get("phones", {}) if not texts else {}
    for utterance, words in texts.items():
        if reason := found.why_unusable(words):
            reasons[utterance] = reason
        else:
            phones[utterance] = " ".join(without_breaks(found.phones(words)))
    reasons = {u: "it has no transcript" for u in data.utterances if not phones.get(u)} | reasons
    roles.sets[name] = DataDir(data.tables | {"phones": phones})
    roles.leave_out(name, reasons)


def _what_is_lacking(roles: Roles) -> str | None:
    empty = [name for name, data in roles.sets.items() if not data.utterances]
    if set(empty) - {"test"}:
        return (
            f"no utterance is left for {' or '.join(empty)}, as the recogniser needs transcribed speakers and "
            "sentences of its own; see exp/g2p/left_out, and give --standard-corpus"
        )
    return None


def _write_sets(roles: Roles, analysed: dict[str, list[str]], out: Path) -> None:
    analysis = roles.sets["analysis"]
    analysis.tables["text"] = {utterance: " ".join(analysed[utterance]) for utterance in analysis.utterances}
    for name, data in roles.sets.items():
        if data.utterances:
            data.write(out / name)
