"""Stage 1, after a recipe has listed its corpus: check the audio, split by speaker, and audit."""

import logging
import shutil
from pathlib import Path

from isogloss.audio.copies import Source, forget_all_but
from isogloss.audio.segments import Survey, survey
from isogloss.corpora.settings import DataSettings
from isogloss.data.audit import Audit, audit
from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir, format_seconds
from isogloss.data.dropped import record_dropped
from isogloss.data.splits import split_corpus
from isogloss.data.tables import read_table, write_table
from isogloss.runtime.text import write_json

SHARED_FILES = ("lexicon.txt", "questions.hed", "ivectors.ark")
"""What a corpus may bring for all its utterances."""
log = logging.getLogger(__name__)


def prepare_corpus(listed: Path, out: Path, settings: DataSettings, seed: int, copies: Path | None) -> None:
    """Writes out/{all,train,dev,test,dropped,excluded,audit.json}.

    `listed` may name utterances that it lacks: in `dropped` if they are faulty, in `excluded` if by choice. It may
    also hold the SHARED_FILES, a names.tsv, a second listing in standard/, and an empty file `no_audio` in place of
    wav.scp.
    """
    findings, sources = _prepare(listed, out, settings, seed, copies)
    log.info("%d utterances, %d speakers, %.2f hours", findings["utterances"], findings["speakers"], findings["hours"])
    for check in findings["checks"]:
        if check["warning"]:
            log.warning("Audit, %s: %s", check["name"], check["message"])
    for name in (*SHARED_FILES, "names.tsv"):
        if (listed / name).exists():
            shutil.copyfile(listed / name, out / name)
    if (listed / "standard").exists():
        sources |= _prepare(listed / "standard", out / "standard", settings, seed, copies)[1]
    if copies:
        forget_all_but(sources, copies)


def _prepare(
    listed: Path, out: Path, settings: DataSettings, seed: int, copies: Path | None
) -> tuple[Audit, set[Source]]:
    has_audio = not (listed / "no_audio").exists()
    data = load_data_dir(listed, needed=["wav.scp"] * has_audio + ["utt2spk", "utt2lang"])
    unlisted, excluded = (read_table(listed / n) if (listed / n).exists() else {} for n in ("dropped", "excluded"))
    write_table(out / "excluded", excluded)
    if excluded:
        log.warning("The recipe's settings exclude %d utterances; the file `excluded` lists them", len(excluded))
    found = survey(data, copies) if has_audio else Survey()
    dropped = unlisted | found.dropped
    record_dropped(out / "dropped", dropped, len(unlisted) + len(data.utterances), settings.max_failed)
    data = _with_true_times(data.subset(found.segments), found) if has_audio else data
    splits = split_corpus(data, settings.splits.model_dump(), seed)
    for name, part in {"all": data, **splits}.items():
        part.write(out / name)
    rates = {recording: header.rate for recording, header in found.headers.items()}
    findings = audit(data, splits, rates, settings.few_speakers)
    write_json(out / "audit.json", findings)
    return findings, {segment.source for segment in found.segments.values()}


def _with_true_times(data: DataDir, found: Survey) -> DataDir:
    data.tables["utt2dur"] = {name: format_seconds(segment.seconds) for name, segment in found.segments.items()}
    data.tables["reco2dur"] = {name: format_seconds(found.headers[name].duration) for name in data["wav.scp"]}
    if "segments" in data:
        data.tables["segments"] = {
            name: str(data.segment(name)._replace(end=segment.end)) for name, segment in found.segments.items()
        }
    return data
