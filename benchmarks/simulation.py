"""Transcriptions with speakers who differ, a recogniser that errs, and any sound changes planted."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from isogloss.data.tables import write_table

type Change = Callable[[list[str], np.random.Generator], list[str]]
"""From a word's phones to how it is said."""

VOWELS = ["a", "u", "i", "o", "e", "ʌ", "ɯ", "wa", "we", "ja"]
CONSONANTS = ["p", "t", "k", "b", "d", "ɡ", "s", "z", "h", "m", "n", "ŋ", "l", "tɕ", "ɾ"]
_ERROR_RATE, _ERROR_SPREAD = 0.05, 0.03


def simulate(
    folder: Path, speakers: Mapping[str, int], utterances: int, words: int, changes: Mapping[str, Change], seed: int
) -> None:
    """Writes utt2spk, utt2lang, canonical and recognized. A word has five phones on average.

    Each speaker has an error rate of their own for each phone, of 5% +- 3%. Half the errors go to one like phone.
    """
    generator, phones = np.random.default_rng(seed), VOWELS + CONSONANTS
    likes = dict(zip(phones, [*np.roll(VOWELS, 1), *np.roll(CONSONANTS, 1)], strict=True))
    shapes = generator.choice(["CVCV", "CVCVC", "CVVCV", "CVCCVC"], 2000)
    vocabulary = [[_draw(VOWELS if kind == "V" else CONSONANTS, generator) for kind in shape] for shape in shapes]
    size = _ERROR_RATE * (1 - _ERROR_RATE) / _ERROR_SPREAD**2 - 1
    tables: dict[str, dict[str, str]] = {name: {} for name in ("utt2spk", "utt2lang", "canonical", "recognized")}
    for variety, count in speakers.items():
        change = changes.get(variety, lambda word, _: word)
        for speaker in (f"{variety}{number:03d}" for number in range(count)):
            rates = generator.beta(_ERROR_RATE * size, (1 - _ERROR_RATE) * size, len(phones))
            rate_of = dict(zip(phones, rates.tolist(), strict=True))
            for utterance in (f"{speaker}-{number:04d}" for number in range(utterances)):
                sentence = [vocabulary[index] for index in generator.integers(len(vocabulary), size=words)]
                said = [phone for word in sentence for phone in change(word, generator)]
                for index in np.flatnonzero(generator.random(len(said)) < [rate_of[phone] for phone in said]):
                    like, other = likes[said[index]], phones[generator.integers(len(phones))]
                    said[index] = [like, like, like, "", other, f"{said[index]} {other}"][generator.integers(6)]
                values = speaker, variety, " | ".join(map(" ".join, sentence)), " ".join(said)
                for table, value in zip(tables.values(), values, strict=True):
                    table[utterance] = value
    for name, table in tables.items():
        write_table(folder / name, table)


def _draw(phones: list[str], generator: np.random.Generator) -> str:
    """Earlier phones are commoner."""
    return phones[int(len(phones) * generator.random() ** 1.7)]


def rewriting(old: str, new: str, rate: float = 0.8) -> Change:
    """Phones with spaces between them, and # for the edge of the word."""

    def change(word: list[str], generator: np.random.Generator) -> list[str]:
        spelt = f" # {' '.join(word)} # "
        said = spelt.replace(f" {old} ", f" {new} ") if generator.random() < rate else spelt
        return said.replace("#", "").split()

    return change
