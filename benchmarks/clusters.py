"""Chunk embeddings that cluster as real ones do, with their labels."""

from pathlib import Path

import numpy as np

from isogloss.data.arks import ark_writer
from isogloss.data.datadir import DataDir

PHONES = [
    base + mark
    for bases, marks in {
        "ptkbdɡfsxvzmnlrʃ": ("", "ʷ", "ʲ", "ː", "ˤ", "ˠ"),
        "aeiouyøɛɔəɪʊ": ("", "ː", "̃", "ɐ", "i"),
    }.items()
    for base in bases
    for mark in marks
]
_CHUNKS_PER_UTTERANCE = 10


def embeddings(
    count: int, width: int, speakers: int, strengths: tuple[float, float, float], seed: int = 0, noise: float = 1
) -> tuple[DataDir, np.ndarray]:
    """Four varieties. `strengths` are those of the five phones, the variety and the speaker, beside the noise's.

    All of these share one spectrum, in which the variance of axis n falls as 1 / n.
    """
    generator = np.random.default_rng(seed)
    spectrum = (np.arange(1, width + 1) ** -0.5).astype(np.float32)

    def draw(rows: int, strength: float = 1) -> np.ndarray:
        return generator.standard_normal((rows, width), np.float32) * (strength * spectrum)

    utterance = np.arange(count) // _CHUNKS_PER_UTTERANCE
    speaker = utterance % speakers
    phones = (len(PHONES) * generator.random((count, 5)) ** 2).astype(int)
    by_phone, by_variety, by_speaker = map(draw, (len(PHONES), 4, speakers), strengths, strict=False)
    rotation = np.linalg.qr(generator.standard_normal((width, width), np.float32))[0]
    vectors = np.empty((count, width), np.float32)
    for rows in np.array_split(np.arange(count), count // 4096 + 1):
        signal = by_phone[phones[rows]].sum(1) + by_variety[speaker[rows] % 4] + by_speaker[speaker[rows]]
        vectors[rows] = (signal + draw(len(rows), noise)) @ rotation
    columns = {
        "utt2spk": (f"s{own}" for own in speaker),
        "utt2lang": (f"v{own % 4}" for own in speaker),
        "utt2uniq": (f"u{own}" for own in utterance),
        "phones": (" ".join(PHONES[phone] for phone in own) for own in phones),
    }
    names = [f"c{number:07d}" for number in range(count)]
    return DataDir({file: dict(zip(names, column, strict=True)) for file, column in columns.items()}), vectors


def write(folder: Path, data: DataDir, vectors: np.ndarray) -> None:
    """The data dir, with vectors.ark and vectors.scp in it."""
    data.write(folder)
    with ark_writer(folder, "vectors", folder) as add:
        for name, vector in zip(data.utterances, vectors, strict=True):
            add(name, vector)
