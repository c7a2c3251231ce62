"""Cutting utterances into snippets of one length."""

from collections.abc import Mapping

from isogloss.data.datadir import DataDir, Key, Segment
from isogloss.data.stretches import Stretch


def cut_snippets(stretch: Stretch, seconds: float) -> list[Stretch]:
    """Back-to-back snippets, without the remainder. What is shorter than one snippet stays whole."""
    count = int(stretch.seconds / seconds + 1e-6)
    return stretch.cut(count, seconds) if count else [stretch]


def snippet_dir(data: DataDir, stretches: Mapping[str, Stretch], seconds: float) -> DataDir:
    """A data dir of snippets. utt2uniq leads back to each one's utterance, and so to its labels."""
    recording = data.owners(Key.RECORDING)
    segments, sources = {}, {}
    for utterance, stretch in stretches.items():
        for index, snippet in enumerate(cut_snippets(stretch, seconds)):
            name = f"{utterance}-{index:04d}"
            segments[name] = str(Segment(recording[utterance], snippet.start, snippet.end, snippet.channel))
            sources[name] = utterance
    locations = {recording[utterance]: data["wav.scp"][recording[utterance]] for utterance in stretches}
    return DataDir({"wav.scp": locations, "segments": segments, "utt2uniq": sources})
