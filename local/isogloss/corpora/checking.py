"""Checking a recipe's listing against its audio, and saying what was understood. Only decoded copies are written."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from isogloss.audio.locations import is_command
from isogloss.audio.survey import Survey, survey
from isogloss.corpora.listing import Remarks
from isogloss.corpora.settings import DataSettings
from isogloss.data.audit import some_of
from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir, Key, Segment, format_seconds
from isogloss.data.tables import Table, invert, read_table
from isogloss.errors import NOTE

_SIDES = ("left", "right")
_MOST_VARIETIES, _MOST_LISTED, _MOST_ALIKE = 30, 15, 4
log = logging.getLogger(__name__)


class Checked(NamedTuple):
    data: DataDir
    """The usable utterances, with their true times and channels."""
    found: Survey
    dropped: Table
    excluded: Table
    remarks: Remarks


def check_listing(listed: Path, settings: DataSettings, copies: Path | None, run_commands: bool = True) -> Checked:
    has_audio = not (listed / "no_audio").exists()
    data = load_data_dir(listed, needed=["wav.scp"] * has_audio + ["utt2spk", "utt2lang"])
    unlisted, excluded = (read_table(listed / n) if (listed / n).exists() else {} for n in ("dropped", "excluded"))
    found, remarks = Survey(), Remarks.read(listed)
    if has_audio and not run_commands and any(map(is_command, data["wav.scp"].values())):
        remarks.notes.append("Audio: not checked, since a dry run runs no command of wav.scp")
    elif has_audio:
        found = survey(data, copies, _SIDES.index(settings.channel) if settings.channel else None)
        remarks.notes.extend(_channels(data, found))
        data = _as_found(data.subset(found.segments), found)
        excluded |= _without_lost_words(data, found)
    remarks.notes.extend(_counts(data))
    return Checked(data, found, unlisted | found.dropped, excluded, remarks)


def show(checked: Checked) -> None:
    for line in checked.remarks.notes:
        log.log(NOTE, "%s", _printable(line))
    _warn("Files in the corpus that are not used", checked.remarks.unused, "unused.tsv")
    said = set(checked.remarks.unused.values())
    _warn("Excluded", {name: why for name, why in checked.excluded.items() if why not in said}, "excluded")


def show_dropped(checked: Checked) -> None:
    _warn("Unusable", checked.dropped, "dropped")


def _warn(what: str, reasons: Table, file: str) -> None:
    """Each kind of file and of reason gets its turn, so that a thousand of one do not hide another."""
    turns, ranked = Counter[tuple[str, str]](), []
    for name, reason in sorted(reasons.items()):
        turns[kind := (Path(name).suffix, reason[-20:])] += 1
        ranked.append((turns[kind], name))
    if lines := [
        f"  {_printable(f'{name}: {reasons[name]}')}"
        for turn, name in sorted(ranked)[:_MOST_LISTED]
        if turn <= _MOST_ALIKE
    ]:
        log.warning("\n".join([f"{what}: {len(reasons):,}. The file `{file}` lists them:", *lines]))


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _as_found(data: DataDir, found: Survey) -> DataDir:
    recording = data.owners(Key.RECORDING)
    data.tables["utt2dur"] = {name: format_seconds(segment.seconds) for name, segment in found.segments.items()}
    data.tables["reco2dur"] = {name: format_seconds(found.headers[name].duration) for name in data["wav.scp"]}
    if "segments" in data or any(segment.channel is not None for segment in found.segments.values()):
        data.tables["segments"] = {
            name: str(Segment(recording[name], one.start, one.end, one.channel)) for name, one in found.segments.items()
        }
    return data


def _without_lost_words(data: DataDir, found: Survey) -> Table:
    """A transcript that runs past a cut would have its last words counted as deleted."""
    cut, excluded = {name: header for name, header in sorted(found.headers.items()) if header.promised}, {}
    for utterance, recording in data.owners(Key.RECORDING).items() if cut else ():
        if recording in cut and found.segments[utterance].end >= cut[recording].duration:
            for table in (data[name] for name in ("text", "phones") if name in data and data[name][utterance]):
                table[utterance] = ""
                excluded[f"{utterance}-text"] = "its transcript, since the recording is truncated; the audio is used"
    if lengths := [f"{name} ({one.duration:.2f} of {one.promised:.2f} s)" for name, one in cut.items()]:
        log.warning("Truncated, or shorter than the header says, and used as far as they go: %s", some_of(lengths))
    return excluded


def _channels(data: DataDir, found: Survey) -> Iterator[str]:
    told: dict[str, dict[str, None]] = {}
    for utterance, recording in data.owners(Key.RECORDING).items():
        if (segment := found.segments.get(utterance)) and (header := found.headers[recording]).channels > 1:
            channel = header.mixing.channel if segment.channel is None else segment.channel
            side = _SIDES[channel or 0] if header.channels == 2 else f"number {channel} from 0"
            if segment.channel is not None:
                how = "where each speaker is heard" if utterance in found.heard_on else "as given"
                told.setdefault(how, {})[f"{data['utt2spk'][utterance]} {side} in {recording}"] = None
            elif channel is not None:
                told.setdefault("one alone, as mixing would spoil the sound", {})[f"{side} in {recording}"] = None
            else:
                told.setdefault("mixed, as they hold the same sound", {})[recording] = None
    yield from (f"Channels, {how}: {some_of(sorted(cases))}" for how, cases in sorted(told.items()))


def _counts(data: DataDir) -> Iterator[str]:
    varieties, unknown = sorted(invert(data["utt2lang"]).items()), set(data.of_unknown_speakers())
    seconds, texts = data.tables.get("utt2dur", {}), data.tables.get("text", {})
    for variety, utterances in varieties[:_MOST_VARIETIES]:
        speakers = {data["utt2spk"][utterance] for utterance in utterances if utterance not in unknown}
        counts = {"speakers": len(speakers), "utterances": len(utterances)}
        counts["with no speaker"] = sum(utterance in unknown for utterance in utterances)
        counts["transcribed"] = sum(bool(texts.get(utterance)) for utterance in utterances)
        minutes = f", minutes {sum(float(seconds[name]) for name in utterances) / 60:.1f}" if seconds else ""
        yield f"Variety {variety}: {', '.join(f'{what} {count:,}' for what, count in counts.items() if count)}{minutes}"
    if varieties[_MOST_VARIETIES:]:
        yield f"... and {len(varieties) - _MOST_VARIETIES:,} more varieties, which audit.json counts"
