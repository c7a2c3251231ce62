"""What a table's headings stand for."""

import re
from collections.abc import Mapping

from options import TimeUnit

from isogloss.data.labels import label_id

# The earlier of two headings wins, and the other is kept as a column like any other.
_HEADINGS = {
    "file": "file file_name filename file_path filepath path audio audio_file audio_path audio_filepath sound_file "
    "soundfile wav wav_file wav_filename recording",
    "variety": "variety dialect accent",
    "speaker": "speaker speaker_id speakerid spk spk_id speaker_name participant participant_id informant informant_id",
    "group": "group",
    "sex": "sex gender",
    "age": "age",
    "session": "session",
    "split": "split",
    "text": "text transcript transcription orthography",
    "channel": "channel",
    "latitude": "latitude lat",
    "longitude": "longitude lon long lng",
}
TIMES = ("start", "end", "duration")
ROLES = (*_HEADINGS, *TIMES)
_UNITS: dict[str, TimeUnit] = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "ss_msec", "ss_ms"), "s"),
    **dict.fromkeys(("hh_mm_ss", "h_mm_ss", "hh_mm_ss_ms", "hms"), "s"),
    **dict.fromkeys(("ms", "msec", "msecs", "millis", "millisecond", "milliseconds"), "ms"),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), "min"),
    **dict.fromkeys(("sample", "samples"), "samples"),
    **dict.fromkeys(("mm_ss", "m_ss", "min_sec", "mm_ss_ms"), "mm:ss"),
}
_BY_LENGTH = sorted(_UNITS.items(), key=lambda pair: -len(pair[0]))
_EDGES = {
    "start": "start|begin|beg|onset|tmin|xmin|t_min|tstart|t0|from",
    "end": "end|stop|finish|offset|tmax|xmax|t_max|tend|t1|to",
    "duration": "duration|dur|length",
}
_TIME = {
    role: re.compile(rf"(?:(?:time|t|segment|seg|utt|utterance)_?)?(?P<edge>{edges})(?:_?time)?(?:_in)?_?(?P<unit>.*)")
    for role, edges in _EDGES.items()
}
_VAGUE = ("from", "to", "t0", "t1", "onset", "offset", "stop")
_NO_TIME_UNIT = re.compile(r"date|day|year|age|of_")


def name_columns(chosen: Mapping[str, object], headings: list[str]) -> list[str]:
    """`chosen` has the headings that the settings give to roles. A heading of no role keeps its name."""
    wanted = {role: label_id(str(heading)) for role, heading in chosen.items() if heading is not None}
    free = [heading for heading in headings if heading not in wanted.values()]
    usual = {role: next((one for one in names.split() if one in free), None) for role, names in _HEADINGS.items()}
    role_of = {heading: role for role, heading in (usual | _time_columns(free) | wanted).items() if heading}
    return [role_of.get(heading) or (f"{heading}_column" if heading in ROLES else heading) for heading in headings]


def unit_of(heading: str) -> str | None:
    """As the heading writes it if it is unknown, and None if it gives none."""
    name = label_id(heading)
    if known := next((unit for written, unit in _BY_LENGTH if name.endswith(f"_{written}")), None):
        return known
    found = next(filter(None, (pattern.fullmatch(name) for pattern in _TIME.values())), None)
    return _UNITS.get(found["unit"], found["unit"]) if found and found["unit"] else None


def _time_columns(headings: list[str]) -> dict[str, str]:
    """A heading in an unknown unit, or one as vague as `from`, counts only with its partner."""
    found = {role: [m for one in headings if (m := pattern.fullmatch(one))] for role, pattern in _TIME.items()}
    for matches in found.values():
        matches.sort(key=lambda match: (match.string not in TIMES, match["unit"] not in ("", *_UNITS)))
    pairs = [
        (start, end)
        for start in found["start"]
        for end in found["end"]
        if (start["edge"] == "from") == (end["edge"] == "to")
        and (_is_known(start, end) or (start["unit"] == end["unit"] and not _NO_TIME_UNIT.match(start["unit"])))
    ]
    if pairs:
        return {"start": pairs[0][0].string, "end": pairs[0][1].string}
    lone = {role: [m for m in ms if _is_known(m) and m["edge"] not in _VAGUE] for role, ms in found.items()}
    # Beside a duration and no start, an onset or an offset is where it starts.
    edges = [m for m in found["start"] + found["end"] if m["edge"] in ("onset", "offset") and _is_known(m)]
    starts = lone["start"] or edges * bool(lone["duration"])
    if starts:
        return {role: ms[0].string for role, ms in {"start": starts, "duration": lone["duration"]}.items() if ms}
    return {"end": lone["end"][0].string} if lone["end"] else {}


def _is_known(*matches: re.Match[str]) -> bool:
    return all(not match["unit"] or match["unit"] in _UNITS for match in matches)
