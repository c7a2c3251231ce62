"""Stage 1, after a recipe has listed its corpus: check the audio, split by speaker, and audit."""

import logging
import shutil
from pathlib import Path

from isogloss.audio.copies import Source, forget_all_but
from isogloss.audio.segments import known_segments
from isogloss.audio.sounds import common_band, sounds_of, write_sounds
from isogloss.confounds.checks import control_checks, link_checks
from isogloss.confounds.controls import Controls
from isogloss.confounds.links import find_links
from isogloss.confounds.support import supported_analyses
from isogloss.corpora.checking import check_listing, show
from isogloss.corpora.columns import column_checks, write_utterances
from isogloss.corpora.listing import SHARED_FILES
from isogloss.corpora.settings import DataSettings
from isogloss.data.audit import Audit, audit
from isogloss.data.dropped import record_dropped
from isogloss.data.sheets import write_sheet
from isogloss.data.splits import leaks_in_given_split, split_corpus
from isogloss.data.tables import read_table, write_table
from isogloss.errors import NOTE
from isogloss.runtime.text import write_json, write_lines

log = logging.getLogger(__name__)


def prepare_corpus(
    listed: Path, out: Path, settings: DataSettings, seed: int, copies: Path | None, earlier: Path | None = None
) -> None:
    """Writes the data dirs, the audit, and what was left out. `earlier` is an `out` that may spare work.

    `listed` may name utterances that it lacks: in `dropped` if they are faulty, in `excluded` if by choice. It may
    also hold the SHARED_FILES, a names.tsv, a remarks.json, a second listing in standard/, and an empty file
    `no_audio` in place of wav.scp.
    """
    findings, sources = _prepare(listed, out, settings, seed, copies, earlier)
    log.info("%d utterances, %d speakers, %.2f hours", findings["utterances"], findings["speakers"], findings["hours"])
    for check in findings["checks"]:
        if check["warning"]:
            log.warning("Audit, %s: %s", check["name"], check["message"])
    for analysis, answer in read_table(out / "supports").items():
        log.info("Supports %s? %s", analysis, answer)
    for name in (*SHARED_FILES, "names.tsv"):
        if (listed / name).exists():
            shutil.copyfile(listed / name, out / name)
    if (listed / "standard").exists():
        log.log(NOTE, "The standard corpus:")
        kept = earlier and earlier / "standard"
        sources |= _prepare(listed / "standard", out / "standard", settings, seed, copies, kept)[1]
    if copies:
        forget_all_but(sources, copies)


def _prepare(
    listed: Path, out: Path, settings: DataSettings, seed: int, copies: Path | None, earlier: Path | None
) -> tuple[Audit, set[Source]]:
    data, found, dropped, excluded, remarks = checked = check_listing(listed, settings, copies)
    show(checked)
    write_lines(out / "understood.txt", remarks.notes)
    write_sheet(out / "unused.tsv", ("file", "reason"), sorted(remarks.unused.items()))
    record_dropped(out / "dropped", dropped, len(dropped) + len(data.utterances), settings.max_failed)
    has_audio = "wav.scp" in data
    sounds = sounds_of(known_segments(data, copies), earlier and earlier / "all") if has_audio else {}
    links = find_links(data, sounds, settings.match_voices)
    if voices := links.utt2voice(data["utt2spk"]):
        data.tables["utt2voice"] = voices | data.tables.get("utt2voice", {})
    if leaks := leaks_in_given_split(data):
        log.warning("%d utterances would leak across the given split; the file `excluded` lists them", len(leaks))
    write_table(out / "excluded", excluded | leaks)
    splits = split_corpus(data.subset(data["utt2spk"].keys() - leaks), settings.splits.model_dump(), seed)
    for name, part in {"all": data, **splits}.items():
        part.write(out / name)
    write_sounds(sounds, common_band(sounds, data["utt2lang"]), out / "all")
    write_table(out / "supports", supported_analyses(data, splits))
    rates = {recording: header.rate for recording, header in found.headers.items()}
    findings = audit(data, splits, rates, settings.few_speakers)
    findings["checks"] += [*(link_checks(links) if has_audio else ()), *control_checks(Controls.of(data, sounds))]
    findings["checks"] += column_checks(data, remarks.columns)
    write_utterances(out / "utterances.tsv", data, splits, remarks.columns)
    write_json(out / "audit.json", findings)
    return findings, {segment.source for segment in found.segments.values()}
