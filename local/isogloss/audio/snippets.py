"""Cutting utterances into snippets of one length."""

from collections.abc import Mapping

from isogloss.audio.segments import AudioSegment
from isogloss.data.datadir import DataDir, Key, Segment


def cut_snippets(segment: AudioSegment, seconds: float) -> list[AudioSegment]:
    """Back-to-back snippets, without the remainder. What is shorter than one snippet stays whole."""
    count = int(segment.seconds / seconds + 1e-6)
    return segment.cut(count, seconds) if count else [segment]


def snippet_dir(data: DataDir, segments: Mapping[str, AudioSegment], seconds: float | None) -> DataDir:
    """A data dir of snippets, or of whole utterances. utt2uniq leads back to each one's utterance and its labels."""
    recording = data.owners(Key.RECORDING)
    rows, sources = {}, {}
    for utterance, segment in segments.items():
        for index, snippet in enumerate(cut_snippets(segment, seconds) if seconds else [segment]):
            name = f"{utterance}-{index:04d}" if seconds else utterance
            rows[name] = str(Segment(recording[utterance], snippet.start, snippet.end, snippet.channel))
            sources[name] = utterance
    locations = {recording[utterance]: data["wav.scp"][recording[utterance]] for utterance in segments}
    return DataDir({"wav.scp": locations, "segments": rows, "utt2uniq": sources})
