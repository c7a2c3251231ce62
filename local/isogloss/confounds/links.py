"""Finding copies of a recording, and one voice under several names."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from isogloss.audio.recording import SAMPLE_RATE
from isogloss.audio.sounds import Sounds
from isogloss.data.datadir import DataDir
from isogloss.data.splits import joined
from isogloss.data.tables import Table

# Different readings of one text reach 0.82.
_COPY_SIMILARITY, _INDEX_WIDTH, _COPIES_LOOKED_AT = 0.93, 8, 8
_MOST_WINDOWS, _FEWEST_WINDOWS = 400, 5
# Cosine distances: one that settles it, and one that may if the voice's other neighbours are far.
_SURE, _POSSIBLE = 0.08, 0.5
# By a neighbour's rank, the share of its distance that is close. The far ranks are for a voice of many names.
_CLOSE = {3: 0.72, 10: 0.4, 40: 0.4}
# How far one voice may lie from itself, in variances of its windows: between days, and by times the sampling error.
_DRIFT, _SAMPLING_ERRORS = 0.25, 4
_SHORTEST_VOICE_SECONDS = 2.5

type Pair = tuple[str, str]


class Links(NamedTuple):
    copies: list[Pair]
    """Utterances of different speakers."""
    voices: list[Pair] | None
    """Speakers. None if their voices were not compared."""
    nameless: dict[str, list[str]]
    """By variety, unknown speakers who say too little for their voices to be told apart."""

    def utt2voice(self, speaker_of: Mapping[str, str]) -> Table:
        """For each utterance of speakers who may be one person, the first of their names."""
        pairs = [*((speaker_of[first], speaker_of[second]) for first, second in self.copies), *(self.voices or ())]
        voice = joined([*pairs, *((names[0], name) for names in self.nameless.values() for name in names)])
        return {utterance: voice[speaker] for utterance, speaker in speaker_of.items() if speaker in voice}


def find_links(data: DataDir, sounds: Sounds, match_voices: bool = True) -> Links:
    spoken = {u: found for u, passages in sounds.items() if (found := [p for p in passages if p.sound.speech_samples])}
    speaker_of, windows = data["utt2spk"], dict[str, list[np.ndarray]]()
    for utterance, passages in spoken.items():
        windows.setdefault(speaker_of[utterance], []).extend(passage.sound.voice for passage in passages)
    copies = sorted({pair for pair in _copies(spoken) if speaker_of[pair[0]] != speaker_of[pair[1]]})
    if not match_voices:
        return Links(copies, None, {})
    copied = {tuple(sorted(speaker_of[utterance] for utterance in pair)) for pair in copies}
    voices = _same_voices({speaker: evenly(np.concatenate(rows), _MOST_WINDOWS) for speaker, rows in windows.items()})
    return Links(copies, sorted(set(voices) - copied), {} if "utt2split" in data else _nameless(data, spoken))


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)].astype(np.float32)


def whitening(by_speaker: list[np.ndarray]) -> np.ndarray:
    """After it, a window of one speaker's speech varies by 1 in each direction."""
    from sklearn.covariance import ledoit_wolf

    residuals = np.concatenate(
        [(rows - rows.mean(0)) * np.sqrt(len(rows) / max(len(rows) - 1, 1)) for rows in by_speaker if len(rows) > 1]
    )
    spread = residuals.std(0) + 1e-3
    covariance = ledoit_wolf(residuals / spread, assume_centered=True)[0] + 1e-3 * np.eye(len(spread))
    return (np.linalg.inv(np.linalg.cholesky(covariance)) / spread).T.astype(np.float32)


def _copies(spoken: Sounds) -> Iterator[Pair]:
    owners = [utterance for utterance, passages in spoken.items() for _ in passages]
    if len(owners) < 2:
        return
    prints = np.array([sound.fingerprint for passages in spoken.values() for _, sound in passages], np.float32)
    # A tree over a few dimensions proposes candidates, so that the work does not grow with the square of the corpus.
    index = prints @ np.random.default_rng(0).normal(size=(prints.shape[1], _INDEX_WIDTH))
    for candidates in KDTree(index).query(index, min(_COPIES_LOOKED_AT, len(owners)))[1].T:
        for row in np.flatnonzero(np.vecdot(prints, prints[candidates]) > _COPY_SIMILARITY):
            first, second = sorted((owners[row], owners[candidates[row]]))
            yield first, second


def _same_voices(windows: Mapping[str, np.ndarray]) -> Iterator[Pair]:
    names = [speaker for speaker, rows in windows.items() if len(rows) >= _FEWEST_WINDOWS]
    if len(names) < 3:
        return
    from sklearn.neighbors import NearestNeighbors

    means = np.array([windows[name].mean(0) for name in names]) @ whitening([windows[name] for name in names])
    means -= means.mean(0)
    sampling = np.array([1 / len(windows[name]) for name in names])
    finder = NearestNeighbors(n_neighbors=min(max(_CLOSE), len(names) - 1), metric="cosine")
    distances, neighbours = finder.fit(means).kneighbors()
    apart = np.mean((means[:, None] - means[neighbours]) ** 2, axis=2)
    is_alike = apart < _DRIFT + _SAMPLING_ERRORS * (sampling[:, None] + sampling[neighbours])
    # In a small corpus the far ranks are the voices of the other sex, or the other recorder.
    ranks = [rank for rank in _CLOSE if rank == min(_CLOSE) or 3 * rank < len(names)]
    reach = np.max([_CLOSE[rank] * distances[:, :rank][:, -1] for rank in ranks], axis=0)
    is_close = distances < np.clip(np.minimum(reach[:, None], reach[neighbours]), _SURE, _POSSIBLE)
    for row, column in np.argwhere(is_close & is_alike):
        first, second = sorted((names[row], names[neighbours[row, column]]))
        yield first, second


def _nameless(data: DataDir, spoken: Sounds) -> dict[str, list[str]]:
    seconds: dict[str, dict[str, float]] = {}
    for utterance in sorted(spoken.keys() & data.of_unknown_speakers()):
        said, speaker = seconds.setdefault(data["utt2lang"][utterance], {}), data["utt2spk"][utterance]
        said[speaker] = said.get(speaker, 0) + sum(sound.speech_samples for _, sound in spoken[utterance]) / SAMPLE_RATE
    return {
        variety: list(said)
        for variety, said in seconds.items()
        if len(said) > 1 and np.median(list(said.values())) < _SHORTEST_VOICE_SECONDS
    }
