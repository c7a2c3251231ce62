"""Choosing utterances, as Kaldi's subset and split tools do."""

import random
from collections.abc import Sequence

from isogloss.data.datadir import DataDir
from isogloss.data.tables import invert
from isogloss.errors import IsoglossError
from isogloss.runtime.jobs import balanced_runs


def select(data: DataDir, count: int, way: str) -> list[str]:
    """`count` utterances: spread evenly, first, last, shortest, of whole speakers, or of each speaker (per-spk)."""
    utterances, by_speaker = data.utterances, list(invert(data["utt2spk"]).values())
    if way == "per-spk":
        return [utterance for spoken in by_speaker for utterance in _spread(spoken, min(count, len(spoken)))]
    if count > len(utterances):
        raise IsoglossError(f"cannot take {count} utterances of {len(utterances)}. Ask for fewer.")
    if way == "speakers":
        chosen: list[str] = []
        for spoken in random.Random(0).sample(by_speaker, len(by_speaker)):
            chosen += spoken if len(chosen) < count else []
        return chosen
    if way == "shortest":
        return sorted(utterances, key=_lengths(data).__getitem__)[:count]
    return {"first": utterances[:count], "last": utterances[-count:]}.get(way) or _spread(utterances, count)


def split(data: DataDir, parts: int, whole_speakers: bool) -> list[list[str]]:
    """Runs of utterances, or of speakers, with about equal numbers of utterances."""
    units = list(invert(data["utt2spk"]).values()) if whole_speakers else [[name] for name in data.utterances]
    if parts > len(units):
        what, remedy = ("speakers", ", or pass --per-utt") if whole_speakers else ("utterances", "")
        raise IsoglossError(f"cannot split {len(units)} {what} into {parts} parts. Ask for fewer{remedy}.")
    runs = balanced_runs([len(unit) for unit in units], parts)
    return [[utterance for index in run for utterance in units[index]] for run in runs]


def _spread(utterances: Sequence[str], count: int) -> list[str]:
    return [utterances[index * len(utterances) // count] for index in range(count)]


def _lengths(data: DataDir) -> dict[str, float]:
    for name in ("utt2dur", "utt2num_frames"):
        if name in data:
            return {utterance: float(length) for utterance, length in data[name].items()}
    segments = {utterance: data.segment(utterance) for utterance in data.utterances}
    lengths = {utterance: segment.end - segment.start for utterance, segment in segments.items() if segment.end}
    if len(lengths) < len(segments):
        raise IsoglossError("--shortest needs lengths. Add utt2dur, utt2num_frames, or segments with end times.")
    return lengths
