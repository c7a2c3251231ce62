"""The controls: what can be told of each speaker's variety without hearing how they speak."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from isogloss.audio.segments import known_segments
from isogloss.audio.sound import Sound
from isogloss.audio.sounds import Sounds, sounds_of
from isogloss.audio.survey import survey
from isogloss.confounds import listeners
from isogloss.confounds.links import find_links
from isogloss.confounds.results import Confound
from isogloss.data.datadir import SOUNDS_FILE, DataDir
from isogloss.data.labels import label_id
from isogloss.data.splits import deal, independent_units
from isogloss.runtime.parallel import parallel_map

_FOLDS, _MOST_SPEAKERS = 5, 5000
# A dialect's own sounds move the long-term spectrum by fractions of a decibel, which the control must not hear.
_BLUR_DB = 1.0
# A run of so many words seldom recurs unless it is read out.
_PROMPT_WORDS, _PROMPTED_SHARE = 6, 0.25

type Cell = tuple[str, str]
"""A variety, and a unit of `independent_units`."""
type _Listener = Callable[[], np.ndarray]


@dataclass
class Controls:
    varieties: list[str]
    row_of: dict[str, int]
    """By utterance. Each row is one speaker of one variety."""
    task: listeners.Task
    scores: list[tuple[Confound, np.ndarray]]
    """Held out, as [rows, varieties]. A confound may be tried in several ways."""

    @classmethod
    def of(cls, data: DataDir, sounds: Sounds) -> Controls:
        unit_of, members = independent_units(data), dict[Cell, list[str]]()
        for utterance in data.utterances:
            members.setdefault((data["utt2lang"][utterance], unit_of[utterance]), []).append(utterance)
        cells = sorted(members)
        (names, variety), (_, unit) = (np.unique(side, return_inverse=True) for side in zip(*cells, strict=True))
        fold_of = deal([name for _, name in cells], [name for name, _ in cells], [1] * _FOLDS, seed=0)
        task = listeners.Task(variety, unit, np.array([fold_of[name] for _, name in cells]))
        row_of = {utterance: row for row, cell in enumerate(cells) for utterance in members[cell]}
        if len(names) < 2 or len(set(task.fold)) < 2 or np.bincount(variety).max() < 2:
            return cls(names.tolist(), row_of, task, [])
        rows = [members[cell] for cell in cells]
        heard = [[sound for u in row for _, sound in sounds.get(u, ()) if sound.speech_samples] for row in rows]
        tried = [*_of_audio(task, heard), *_of_tables(task, data, rows)]
        scores = parallel_map(lambda one: (one[0], _levelled(one[1](), variety)), tried)
        return cls(names.tolist(), row_of, task, list(scores))


def listen(data: DataDir, folder: Path, copies: Path | None = None) -> Sounds:
    """The sounds of a data dir, of which `folder` may keep some. Unless stage 1 has, this also gives it utt2voice."""
    if "wav.scp" not in data:
        return {}
    is_surveyed = "utt2dur" in data and "reco2dur" in data
    sounds = sounds_of(known_segments(data, copies) if is_surveyed else survey(data, copies).segments, folder)
    if not (folder / SOUNDS_FILE).exists():
        found = find_links(data, sounds).utt2voice(data["utt2spk"])
        data.tables["utt2voice"] = found | data.tables.get("utt2voice", {})
    return sounds


def _of_audio(task: listeners.Task, heard: Sequence[Sequence[Sound]]) -> Iterator[tuple[Confound, _Listener]]:
    # With most of the audio gone, a control would fail for the wrong reason.
    if sum(map(bool, heard)) < len(heard) / 2:
        return

    def marks(of: Callable[[Sound], np.ndarray]) -> np.ndarray:
        means = {
            row: np.average([of(one).astype(float) for one in sounds], 0, [one.speech_samples for one in sounds])
            for row, sounds in enumerate(heard)
            if sounds
        }
        return _filled(means, len(heard))

    recorder = marks(lambda one: one.recorder)
    recorder += np.random.default_rng(0).normal(0, _BLUR_DB, recorder.shape)
    yield "recorder", partial(listeners.forest, task, recorder)
    yield "recorder", partial(listeners.linear, task, recorder)
    yield "recorder", partial(listeners.linear, task, recorder, few=True)
    yield "level", partial(listeners.linear, task, marks(lambda one: one.level))
    yield "pauses", partial(listeners.linear, task, marks(lambda one: one.pauses))
    yield "pitch", partial(listeners.linear, task, marks(lambda one: np.median(one.voice[:, :1], axis=0)))
    windows = [np.concatenate([one.voice for one in sounds]) if sounds else None for sounds in heard]
    if len(heard) <= _MOST_SPEAKERS and any(rows is not None and len(rows) > 3 for rows in windows):
        usual = np.mean([rows[0] for rows in windows if rows is not None], axis=0, dtype=float)[None]
        yield "voices", partial(listeners.by_recurring_voice, task, [usual if w is None else w for w in windows])


def _of_tables(task: listeners.Task, data: DataDir, rows: Sequence[list[str]]) -> Iterator[tuple[Confound, _Listener]]:
    def values(table: Mapping[str, str], by_speaker: bool) -> list[set[str]]:
        return [{table.get(data["utt2spk"][u] if by_speaker else u, "") for u in row} - {""} for row in rows]

    labels: dict[Confound, Sequence[set[str]]] = {
        "sex": values(data.sexes, by_speaker=True),
        "session": values(data.tables.get("utt2session", {}), by_speaker=False),
        "text": _prompts(values(data.tables.get("text", {}), by_speaker=False), task.unit),
    }
    yield from ((name, partial(listeners.by_labels, task, found)) for name, found in labels.items() if any(found))
    stated = values(data.tables.get("spk2age", {}), by_speaker=True)
    if ages := {row: np.mean([[float(age)] for age in found], axis=0) for row, found in enumerate(stated) if found}:
        yield "age", partial(listeners.linear, task, _filled(ages, len(rows)))


def _prompts(texts: Sequence[set[str]], unit: np.ndarray) -> list[set[str]]:
    """The runs of words that a speaker shares with others. One who speaks freely has none, as words are dialect too."""

    @cache
    def runs(text: str) -> list[str]:
        words = label_id(text).split("_")
        return [" ".join(words[n : n + _PROMPT_WORDS]) for n in range(max(len(words) - _PROMPT_WORDS, 0) + 1)]

    said = [{run for text in its_texts for run in runs(text)} for its_texts in texts]
    sayers = Counter(
        run for run, _ in {(run, who) for its_runs, who in zip(said, unit, strict=True) for run in its_runs}
    )
    shared = [{run for run in its_runs if sayers[run] > 1} for its_runs in said]
    return [
        some if len(some) >= _PROMPTED_SHARE * len(every) else set() for some, every in zip(shared, said, strict=True)
    ]


def _filled(known: Mapping[int, np.ndarray], count: int) -> np.ndarray:
    usual = np.mean(list(known.values()), axis=0)
    return np.array([known.get(row, usual) for row in range(count)])


def _levelled(scores: np.ndarray, variety: np.ndarray) -> np.ndarray:
    """So that no variety wins by its size."""
    return np.round(scores - np.average(scores, axis=0, weights=1 / np.bincount(variety)[variety]), 6)
