"""Words that show a finding, with their speakers and times, as rows and as TextGrids."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from isogloss.data.ctm import Mark
from isogloss.data.datadir import DataDir
from isogloss.data.tiers import write_textgrid
from isogloss.mismatch.findings import Finding, Speakers
from isogloss.mismatch.results import Example, FindingRow
from isogloss.mismatch.steps import Steps
from isogloss.mismatch.transcripts import NONE, Transcripts
from isogloss.phones.alignment import GAP
from isogloss.phones.maps import NO_PHONE

COLUMNS = ("word", "word_canonical", "word_recognized", "speaker", "utterance", "recording", "start", "end")
# Without word breaks, an example shows this many steps on each side.
_REACH = 3


class Examples:
    def __init__(
        self, data: DataDir, texts: Transcripts, steps: Steps, marks: Mapping[str, Sequence[Mark]], reference: str
    ) -> None:
        """`marks` times the recognised phones, where that is known."""
        self._data, self._texts, self._steps, self._marks = data, texts, steps, marks
        self._in_reference: dict[str, list[tuple[int, int]]] = {}
        for number, item in enumerate(texts.items):
            for place, word in enumerate(item.words if item.variety == reference else ()):
                self._in_reference.setdefault(word, []).append((number, place))

    def of(self, finding: Finding, speakers: Speakers, most: int) -> Iterator[Example]:
        """From different speakers, drawn at random within the context, so that they are typical and not the best."""
        change = finding.test.change
        speaker = speakers.of_step[change.edits[:, 0]]
        fitting = (speakers.variety[speaker] == finding.test.variety) & finding.context.inside[change.hits]
        drawn = np.random.default_rng(0).permutation(np.flatnonzero(fitting))
        for index in drawn[np.sort(np.unique(speaker[drawn], return_index=True)[1])[:most]]:
            example = self._example(int(change.edits[index, 0]), int(change.edits[index, -1]))
            yield example | {"reference": self._said_by_reference(example["word"].split(), int(index))}

    def _said_by_reference(self, words: list[str], seed: int) -> Example | None:
        """The same words, from a speaker drawn at random."""
        starts = self._in_reference.get(words[0], []) if words else []
        for number, place in (starts[index] for index in np.random.default_rng(seed).permutation(len(starts))):
            if list(self._texts.items[number].words[place : place + len(words)]) == words:
                steps = self._steps.of_item(number)
                first, last = steps.start + np.searchsorted(self._steps.word[steps], [place, place + len(words) - 1])
                return self._example(first, last)
        return None

    def _example(self, first: int, last: int) -> Example:
        steps, item = self._steps, self._texts.items[self._steps.item[first]]
        start, end = steps.of_word(first).start, steps.of_word(last).stop
        span = (
            slice(start, end)
            if self._texts.has_words
            else slice(max(start, first - _REACH), min(end, last + _REACH + 1))
        )
        canonical, recognized = (
            " ".join(self._texts.phones[code] for code in side[span] if code != NONE) or NO_PHONE
            for side in (steps.canonical, steps.recognized)
        )
        segment, marks = self._data.segment(item.utterance), self._marks.get(item.utterance)
        places = [place for place in steps.place[span] if place != GAP]
        times: Sequence[float | None] = (
            [round(segment.start + time, 3) for time in (marks[places[0]].start, marks[places[-1]].end)]
            if marks and places
            else [None, None]
        )
        word = " ".join(item.words[steps.word[first] : steps.word[last] + 1])
        return Example(
            word=word,
            word_canonical=canonical,
            word_recognized=recognized,
            speaker=item.speaker,
            utterance=item.utterance,
            recording=segment.recording,
            start=times[0],
            end=times[1],
        )


def write_textgrids(folder: Path, findings: Sequence[FindingRow], durations: Mapping[str, str]) -> None:
    """One file for each recording that has timed examples, with a tier for each change."""
    tiers: dict[str, dict[str, list[Mark]]] = {}
    for finding in findings:
        for example in finding["examples"]:
            if (start := example["start"]) is None or (end := example["end"]) is None or start >= end:
                continue
            label = f"{example['word']} /{example['word_canonical']}/ [{example['word_recognized']}]".strip()
            by_change = tiers.setdefault(example["recording"], {})
            name = f"{example['speaker']} {finding['variety']}: {finding['canonical']} > {finding['recognized']}"
            by_change.setdefault(name, []).append(Mark(label, start, end))
    for recording, changes in tiers.items():
        write_textgrid(folder, recording, changes, float(durations.get(recording, 0)))
